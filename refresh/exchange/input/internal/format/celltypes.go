package format

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// cellTypes reads a sheet's XML beside excelize, whose stream of rows gives
// only text. There, a typed "1.200" looks like the number 1.2, and a formula
// that was never calculated like an empty cell.
type cellTypes struct {
	content io.ReadCloser
	decoder *xml.Decoder
	row     xmlRow // the first that has not been applied, once Number is set
}

type xmlRow struct {
	Number int `xml:"r,attr"`
	Cells  []struct {
		Reference string    `xml:"r,attr"`
		Type      string    `xml:"t,attr"`
		Formula   *struct{} `xml:"f"`
		Value     *string   `xml:"v"`
	} `xml:"c"`
}

func openCellTypes(archive *zip.Reader, sheet string) (*cellTypes, error) {
	var book struct {
		Sheets []struct {
			Name     string `xml:"name,attr"`
			Relation string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var relations struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	if err := errors.Join(decodePart(archive, "workbook.xml", &book), decodePart(archive, "workbook.xml.rels", &relations)); err != nil {
		return nil, err
	}
	for _, listed := range book.Sheets {
		for _, relation := range relations.All {
			if listed.Name == sheet && relation.ID == listed.Relation {
				content, err := openPart(archive, path.Base(relation.Target))
				return &cellTypes{content: content, decoder: xml.NewDecoder(content)}, err
			}
		}
	}
	return nil, errors.New("the workbook does not say where it is")
}

// openPart finds a part by its file's name, since writers differ on the folders.
func openPart(archive *zip.Reader, name string) (io.ReadCloser, error) {
	for _, part := range archive.File {
		if strings.EqualFold(path.Base(strings.ReplaceAll(part.Name, `\`, "/")), name) && !strings.Contains(part.Name, "chartsheets") {
			return part.Open()
		}
	}
	return nil, errors.New("the workbook has no " + name)
}

func decodePart(archive *zip.Reader, name string, into any) error {
	content, err := openPart(archive, name)
	if err != nil {
		return err
	}
	return errors.Join(xml.NewDecoder(content).Decode(into), content.Close())
}

func (t *cellTypes) close() error { return t.content.Close() }

// applyTo gives their kinds to the values that next returns.
func (t *cellTypes) applyTo(next rowReader) rowReader {
	return func() ([]Value, int, error) {
		values, number, err := next()
		if err != nil {
			return nil, number, err
		}
		if err := t.advanceTo(number); err != nil {
			return nil, 0, &Error{Line: number, Err: err}
		}
		if t.row.Number == number {
			values = t.row.apply(values)
		}
		return values, number, nil
	}
}

func (t *cellTypes) advanceTo(number int) error {
	for t.row.Number < number {
		token, err := t.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "row" {
			t.row = xmlRow{Number: t.row.Number + 1} // a row need not give its number
			if err := t.decoder.DecodeElement(&t.row, &element); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *xmlRow) apply(values []Value) []Value {
	column := 0 // counted from 1
	for _, cell := range r.Cells {
		column++
		if stated, _, err := excelize.CellNameToCoordinates(cell.Reference); err == nil {
			column = stated
		}
		isText := cell.Type == "s" || cell.Type == "str" || cell.Type == "inlineStr"
		// The result of a formula can be empty text, but not an empty number.
		uncalculated := cell.Formula != nil && cell.Type != "inlineStr" && (cell.Value == nil || *cell.Value == "" && !isText)
		switch {
		case uncalculated && column <= MaxColumns:
			for len(values) < column {
				values = append(values, Value{})
			}
			values[column-1] = Value{Kind: Formula}
		case !isText && column <= len(values):
			values[column-1] = storedValue(values[column-1].Text)
		}
	}
	return values
}
