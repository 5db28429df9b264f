package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// Limits on a Parquet page, which is unpacked whole. A few bytes can stand for
// millions of equal values.
const (
	maxPageValues = 16 << 20
	maxPageBytes  = 512 << 20
)

// valuesPerRead is how far a column is read ahead.
const valuesPerRead = 64

// parquetRows reads a row at a time, by taking the next values of each column.
// The library's own rows cannot serve, since it builds one of any size.
type parquetRows struct {
	file   *parquet.File
	leaves []*parquetLeaf
	fields []*parquetNode // one for each name of the record
	record Record

	nextGroup int
	rowsLeft  int64 // in the open group
}

func openParquet(file io.ReaderAt, size int64) (*Source, error) {
	opened, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	p := &parquetRows{file: opened}
	root := newParquetNode(opened.Root(), &p.leaves)
	if len(p.leaves) > MaxColumns {
		return nil, errWideRow
	}
	source := &Source{Format: "Parquet", Next: p.next, close: p.closeGroup}
	source.Geometry, source.GeometryFault = declareGeometry(opened, root)
	p.addFields("", root)
	source.Header = p.record.Names
	return source, nil
}

// addFields gives the members of structs dotted names. Anything else is one value.
func (p *parquetRows) addFields(prefix string, group *parquetNode) {
	for _, node := range group.children {
		if node.isStruct() && !node.repeated && node.geometry == "" {
			p.addFields(prefix+node.name+".", node)
			continue
		}
		p.fields = append(p.fields, node)
		p.record.add(prefix+node.name, Value{})
	}
}

func (p *parquetRows) next() (*Record, error) {
	p.record.Line++
	for p.rowsLeft <= 0 {
		if err := p.openNextGroup(); err == io.EOF { //nolint:errorlint // a wrapped EOF is a damaged file
			return nil, err
		} else if err != nil {
			return nil, &Error{Line: p.record.Line, Err: err}
		}
	}
	p.rowsLeft--
	room := MaxRowBytes
	for i, field := range p.fields {
		p.record.Values[i] = field.value(room)
		room -= len(p.record.Values[i].Text)
	}
	for _, leaf := range p.leaves {
		if leaf.err != nil {
			return nil, &Error{Line: p.record.Line, Err: errDamagedParquet(leaf.err)}
		}
	}
	if room < 0 {
		return nil, badRow(p.record.Line, errLongRow)
	}
	return &p.record, nil
}

func errDamagedParquet(cause error) error {
	return fmt.Errorf("the Parquet file is damaged: %w", cause)
}

func (p *parquetRows) openNextGroup() error {
	for _, leaf := range p.leaves {
		if leaf.more() {
			return errDamagedParquet(errors.New("a column has more values than its group has rows"))
		}
	}
	if err := p.closeGroup(); err != nil {
		return err
	}
	if p.nextGroup == len(p.file.RowGroups()) {
		return io.EOF
	}
	group, described := p.file.RowGroups()[p.nextGroup], p.file.Metadata().RowGroups[p.nextGroup]
	p.nextGroup++
	p.rowsLeft = group.NumRows()
	for i, chunk := range group.ColumnChunks() {
		if err := checkPages(p.file, &described.Columns[i].MetaData); err != nil {
			return err
		}
		p.leaves[i].pages = chunk.Pages()
	}
	return nil
}

func (p *parquetRows) closeGroup() (err error) {
	for _, leaf := range p.leaves {
		err = errors.Join(err, leaf.close())
	}
	return err
}

// checkPages reads the headers of a column's pages, to refuse one that is too large before it is unpacked.
func checkPages(file io.ReaderAt, column *parquetformat.ColumnMetaData) error {
	start := column.DataPageOffset
	if column.DictionaryPageOffset != 0 {
		start = column.DictionaryPageOffset
	}
	section := io.NewSectionReader(file, start, column.TotalCompressedSize)
	buffered := bufio.NewReaderSize(section, 256)
	for at := int64(0); at < section.Size(); {
		var header parquetformat.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header); err != nil || header.CompressedPageSize < 0 {
			return nil //nolint:nilerr // reading the page will name the damage
		}
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if values > maxPageValues || header.UncompressedPageSize > maxPageBytes {
			return fmt.Errorf("one page of the column %.60q unpacks to %d values: either %w, or the file must be written again with smaller row groups",
				column.PathInSchema[0], values, errLongRow)
		}
		at, _ = section.Seek(int64(header.CompressedPageSize)-int64(buffered.Buffered()), io.SeekCurrent) // never before the start
		buffered.Reset(section)
	}
	return nil
}

// parquetLeaf is the values of one column within a group of rows.
type parquetLeaf struct {
	logical parquetformat.LogicalTypeValue

	pages   parquet.Pages // nil after the last
	page    parquet.Page
	values  parquet.ValueReader // of the page
	buffer  [valuesPerRead]parquet.Value
	pending []parquet.Value
	err     error
}

// more reads ahead, and says whether there is another value.
func (l *parquetLeaf) more() bool {
	for len(l.pending) == 0 && l.pages != nil && l.err == nil {
		if l.values == nil {
			l.err = l.turnPage()
			continue
		}
		n, err := l.values.ReadValues(l.buffer[:])
		l.pending = l.buffer[:n]
		if errors.Is(err, io.EOF) || n == 0 && err == nil {
			l.values = nil
		} else {
			l.err = err
		}
	}
	return len(l.pending) > 0
}

func (l *parquetLeaf) turnPage() error {
	page, err := l.pages.ReadPage()
	if errors.Is(err, io.EOF) {
		return l.close()
	} else if err != nil {
		return err
	}
	parquet.Release(l.page)
	l.page, l.values = page, page.Values()
	return nil
}

func (l *parquetLeaf) close() error {
	if l.pages == nil {
		return nil
	}
	parquet.Release(l.page)
	err := l.pages.Close()
	l.pages, l.page, l.values, l.pending = nil, nil, nil, nil
	return err
}

// peek returns the next value, whose bytes last until the one after it is looked at.
func (l *parquetLeaf) peek() parquet.Value {
	if l.more() {
		return l.pending[0]
	}
	if l.err == nil {
		l.err = errors.New("a column has fewer values than its group has rows")
	}
	return parquet.Value{}
}

func (l *parquetLeaf) take() parquet.Value {
	value := l.peek()
	if len(l.pending) > 0 {
		l.pending = l.pending[1:]
	}
	return value
}

// repeatsAt is true if the next value is another item of the list at that depth.
func (l *parquetLeaf) repeatsAt(level int) bool {
	return l.more() && l.pending[0].RepetitionLevel() == level
}

// passRow drops what is left of the current row.
func (l *parquetLeaf) passRow() {
	for l.more() && l.pending[0].RepetitionLevel() > 0 {
		l.take()
	}
}
