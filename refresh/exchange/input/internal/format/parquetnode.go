package format

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"lbs/grid/geometry"
)

// parquetNode is a field of a Parquet schema, which puts its nested value
// together again as JSON.
//
// Parquet stores only the leaves, with two numbers beside each value. Its
// definition level says how many of the fields above it are present, and its
// repetition level in which of the lists above it a new item begins.
type parquetNode struct {
	name     string
	children []*parquetNode
	leaves   []*parquetLeaf // all below it, or its own

	repeated                bool
	presentAt, repetitionAt int // its own levels
	isList, isMap           bool

	geometry string // the GeoJSON type, if this holds the nested coordinates of GeoArrow
	isVertex bool   // GeoArrow's struct of x and y
}

// newParquetNode appends the node's leaves to all, in the order of the file's columns.
func newParquetNode(column *parquet.Column, all *[]*parquetLeaf) *parquetNode {
	n := &parquetNode{
		name: column.Name(), repeated: column.Repeated(),
		presentAt: column.MaxDefinitionLevel(), repetitionAt: column.MaxRepetitionLevel(),
	}
	var logical parquetformat.LogicalTypeValue
	if annotation := column.Type().LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	first := len(*all)
	if column.Leaf() {
		*all = append(*all, &parquetLeaf{logical: logical})
	}
	for _, child := range column.Columns() {
		if node := newParquetNode(child, all); len(node.leaves) > 0 {
			n.children = append(n.children, node)
		}
	}
	n.leaves = (*all)[first:]
	if len(n.children) == 1 && n.children[0].repeated {
		_, n.isList = logical.(*parquetformat.ListType)
		_, n.isMap = logical.(*parquetformat.MapType)
		n.isMap = n.isMap && len(n.children[0].children) == 2
	}
	return n
}

func (n *parquetNode) isStruct() bool { return len(n.children) > 0 && !n.isList && !n.isMap }

// value reads the node's part of the next row. It stops soon after taking more than room bytes.
func (n *parquetNode) value(room int) Value {
	if len(n.children) == 0 && !n.repeated {
		return parquetScalar(n.leaves[0].take(), n.leaves[0].logical)
	}
	out := &nestedText{room: max(room, 0)}
	n.writeField(out)
	if out.full() {
		// Some leaves are within the row by now, and the rest still before it.
		for _, leaf := range n.leaves {
			if !out.begun[leaf] {
				leaf.take()
			}
			leaf.passRow()
		}
	}
	text := string(out.text)
	switch {
	case out.garbled:
		return Value{Text: text, Kind: Garbled}
	case text == "null" || text == "[]" || text == "{}":
		text = ""
	case n.geometry != "":
		text = `{"type":"` + n.geometry + `","coordinates":` + text + "}"
	}
	return Value{Text: text, Kind: JSON}
}

// nestedText is the JSON of one nested value.
type nestedText struct {
	text    []byte
	room    int
	begun   map[*parquetLeaf]bool
	garbled bool
}

func (t *nestedText) full() bool { return len(t.text) > t.room }

func (t *nestedText) add(text string) { t.text = append(t.text, text...) }

// separate puts a comma after the item before, if there is one.
func (t *nestedText) separate() {
	if last := t.text[len(t.text)-1]; last != '[' && last != '{' {
		t.add(",")
	}
}

func (t *nestedText) take(leaf *parquetLeaf) parquet.Value {
	if t.begun == nil {
		t.begun = map[*parquetLeaf]bool{}
	}
	t.begun[leaf] = true
	return leaf.take()
}

// passIfAbsent takes the null that each leaf has in place of a field that is absent or an empty list.
func (n *parquetNode) passIfAbsent(out *nestedText) bool {
	if n.leaves[0].peek().DefinitionLevel() >= n.presentAt {
		return false
	}
	for _, leaf := range n.leaves {
		out.take(leaf)
	}
	return true
}

// eachItem calls write for each item of a repeated node, between brackets.
func (n *parquetNode) eachItem(out *nestedText, brackets string, write func(*nestedText)) {
	out.add(brackets[:1])
	for more := !n.passIfAbsent(out); more && !out.full(); more = n.leaves[0].repeatsAt(n.repetitionAt) {
		out.separate()
		write(out)
	}
	out.add(brackets[1:])
}

func (n *parquetNode) writeField(out *nestedText) {
	switch {
	case n.repeated:
		n.eachItem(out, "[]", n.writePresent)
	case n.passIfAbsent(out):
		out.add("null")
	default:
		n.writePresent(out)
	}
}

func (n *parquetNode) writePresent(out *nestedText) {
	switch {
	case len(n.children) == 0:
		n.writeScalar(out)
	case n.isMap:
		n.children[0].eachItem(out, "{}", n.children[0].writeEntry)
	case n.isList && n.children[0].wrapsElement():
		n.children[0].eachItem(out, "[]", n.children[0].children[0].writeField)
	case n.isList:
		n.children[0].writeField(out)
	default:
		n.writeStruct(out)
	}
}

// wrapsElement tells the standard middle level of a list from the item itself, which older writers put there.
func (n *parquetNode) wrapsElement() bool {
	return len(n.children) == 1 && n.name != "array" && !strings.HasSuffix(n.name, "_tuple")
}

func (n *parquetNode) writeScalar(out *nestedText) {
	value := parquetScalar(out.take(n.leaves[0]), n.leaves[0].logical)
	out.garbled = out.garbled || value.Kind == Garbled
	if value.Kind != Text && jsontext.Value(value.Text).IsValid() {
		out.add(value.Text)
	} else {
		out.add(quote(value.Text))
	}
}

func (n *parquetNode) writeEntry(out *nestedText) {
	start := len(out.text)
	n.children[0].writeField(out)
	if key := string(out.text[start:]); !strings.HasPrefix(key, `"`) {
		out.text = append(out.text[:start], quote(key)...)
	}
	out.add(":")
	n.children[1].writeField(out)
}

// writeStruct leaves out the members that are null.
func (n *parquetNode) writeStruct(out *nestedText) {
	brackets := "{}"
	if n.isVertex {
		brackets = "[]"
	}
	out.add(brackets[:1])
	for _, member := range n.children {
		if out.full() || !n.isVertex && !member.repeated && member.passIfAbsent(out) {
			continue
		}
		out.separate()
		if !n.isVertex {
			out.add(quote(member.name) + ":")
		}
		member.writeField(out)
	}
	out.add(brackets[1:])
}

// geoArrowTypes has the GeoJSON type of each of GeoParquet's encodings but WKB.
var geoArrowTypes = map[string]string{
	"point": "Point", "linestring": "LineString", "polygon": "Polygon",
	"multipoint": "MultiPoint", "multilinestring": "MultiLineString", "multipolygon": "MultiPolygon",
}

// declareGeometry returns the column that GeoParquet's metadata, or else a
// logical type, says is the geometry, and why it cannot be used if it cannot.
func declareGeometry(file *parquet.File, root *parquetNode) (column string, fault error) {
	var geo struct {
		Primary string `json:"primary_column"`
		Columns map[string]struct {
			Encoding string
			CRS      json.RawMessage
		}
	}
	if text, ok := file.Lookup("geo"); ok {
		if err := json.Unmarshal([]byte(text), &geo); err != nil {
			return "", fmt.Errorf("the GeoParquet metadata is damaged: %w", err)
		}
	}
	for _, node := range root.children {
		if node.name == geo.Primary {
			declared := geo.Columns[node.name]
			node.geometry = geoArrowTypes[strings.TrimPrefix(strings.ToLower(declared.Encoding), "geoarrow.")]
			node.markVertices()
			return node.name, geometry.CheckCRS(geometry.CRSName(declared.CRS))
		}
	}
	for _, node := range root.children {
		if crs, ok := node.logicalCRS(); ok {
			if key, ok := strings.CutPrefix(crs, "projjson:"); ok {
				crs, _ = file.Lookup(key)
			}
			return node.name, geometry.CheckCRS(geometry.CRSName([]byte(crs)))
		}
	}
	return "", nil
}

// logicalCRS reports false unless the node has one of Parquet's own spatial types.
func (n *parquetNode) logicalCRS() (string, bool) {
	switch logical := n.leaves[0].logical.(type) {
	case *parquetformat.GeometryType:
		return logical.CRS, len(n.children) == 0
	case *parquetformat.GeographyType:
		return logical.CRS, len(n.children) == 0
	}
	return "", false
}

func (n *parquetNode) markVertices() {
	n.isVertex = len(n.children) >= 2 && n.children[0].name == "x" && n.children[1].name == "y"
	for _, child := range n.children {
		child.markVertices()
	}
}
