package format

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"lbs/refresh/exchange/csvcell"
	"lbs/refresh/exchange/input/internal/spelling"
)

var storedValues = excelize.Options{RawCellValue: true, UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: 4 << 20}

func openWorkbook(file io.ReaderAt, size int64, config Config) (*Source, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged: %w", err)
	}
	if err := checkWorkbook(archive, size, config); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, size), storedValues)
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged: %w", err)
	}
	source, err := readWorkbook(book, archive, config)
	if err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return source, nil
}

// checkWorkbook reads every part through, since excelize takes a damaged
// sheet for one that ends early.
func checkWorkbook(archive *zip.Reader, size int64, config Config) error {
	if err := refuseForeignArchive(archive); err != nil {
		return err
	}
	var unpacked uint64
	for _, part := range archive.File {
		unpacked += min(part.UncompressedSize64, MaxWorkbookBytes+1)
	}
	if unpacked > MaxWorkbookBytes || size > MaxWorkbookBytes {
		return fmt.Errorf("the workbook unpacks to more than the limit of %d MiB: save the sheet as CSV", MaxWorkbookBytes>>20)
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasSuffix(part.Name, "workbook.xml") }) {
		return errors.New("this is a zip archive but not an xlsx workbook: unpack it, or save it as xlsx or CSV")
	}
	for _, part := range archive.File {
		if strings.HasSuffix(part.Name, ".xml") {
			if err := checkPart(part, config); err != nil {
				return fmt.Errorf("the workbook cannot be read, in %s: %w", part.Name, err)
			}
		}
	}
	return nil
}

func checkPart(part *zip.File, config Config) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // nothing was written
	if !strings.Contains(part.Name, "worksheets") && !strings.Contains(part.Name, "haredStrings") {
		_, err := io.Copy(io.Discard, content) // checks the checksum
		return err
	}
	row := &io.LimitedReader{R: content, N: MaxRowBytes}
	decoder := xml.NewDecoder(row)
	for depth := 0; depth <= MaxDepth; {
		token, err := decoder.Token()
		switch {
		case row.N == 0:
			return errLongRow
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch element := token.(type) {
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if depth++; depth <= 3 { // a row, or a shared string
				row.N = MaxRowBytes
			}
			if element.Name.Local == "mergeCells" {
				config.Warn(0, "the workbook has merged cells: such a value counts for its first row and column alone")
			}
		}
	}
	return fmt.Errorf("it is nested deeper than the limit of %d", MaxDepth)
}

func readWorkbook(book *excelize.File, archive *zip.Reader, config Config) (*Source, error) {
	name, header, err := chooseSheet(book, config)
	if err != nil {
		return nil, err
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	types, err := openCellTypes(archive, name)
	if err != nil {
		return nil, fmt.Errorf("sheet %q is damaged: %w", name, err)
	}
	rows, err := book.Rows(name)
	if err != nil {
		return nil, errors.Join(err, types.close())
	}
	source := &Source{
		Format:    fmt.Sprintf("xlsx, sheet %q", name),
		Epoch1904: properties.Date1904 != nil && *properties.Date1904,
		close:     func() error { return errors.Join(types.close(), rows.Close(), book.Close()) },
	}
	if err := readTable(source, types.applyTo(sheetRows(rows)), header, config, false); err != nil {
		return nil, errors.Join(err, types.close(), rows.Close())
	}
	return source, nil
}

// chooseSheet takes the first visible sheet that has the columns of a record.
func chooseSheet(book *excelize.File, config Config) (chosen string, best heading, err error) {
	all := book.GetSheetList()
	for _, name := range all {
		visible, _ := book.GetSheetVisible(name) // the name is the book's own
		if config.Sheet == "" && !visible || config.Sheet != "" && !strings.EqualFold(name, config.Sheet) {
			continue
		}
		rows, err := book.Rows(name)
		if err != nil {
			return "", best, fmt.Errorf("sheet %q is damaged: %w", name, err)
		}
		found := findHeading(sheetRows(rows), config)
		if err := rows.Close(); err != nil {
			return "", best, fmt.Errorf("sheet %q is damaged: %w", name, err)
		}
		if found.enough && best.enough {
			return "", best, fmt.Errorf("sheets %q and %q both hold records: choose one at a time with Options.Sheet", chosen, name)
		}
		if chosen == "" || found.beats(best) {
			chosen, best = name, found
		}
	}
	if chosen == "" {
		return "", best, fmt.Errorf("give Options.Sheet with one of %q", all)
	}
	return chosen, best, nil
}

func sheetRows(rows *excelize.Rows) rowReader {
	var values []Value
	number := 0
	return func() ([]Value, int, error) {
		number++
		if !rows.Next() {
			if err := rows.Error(); err != nil {
				return nil, 0, &Error{Line: number, Err: err}
			}
			return nil, 0, io.EOF
		}
		cells, err := rows.Columns(storedValues)
		if err != nil {
			return nil, 0, &Error{Line: number, Err: err}
		}
		values = values[:0]
		for _, text := range cells {
			values = append(values, Value{Text: csvcell.Read(text)})
		}
		return values, number, nil
	}
}

// storedValue reads a cell that the sheet does not declare to be text.
func storedValue(text string) Value {
	number, ok := spelling.Plain(text)
	if !ok {
		return Value{Text: text}
	}
	if len(text) >= 17 && strings.Contains(text, ".") && !strings.Contains(text, "+") {
		text = strconv.FormatFloat(number, 'f', -1, 64) // Excel stores 4.7 as 4.7000000000000002
	}
	const keptDigits = 15
	rounded := number >= 1e15 && (len(strings.TrimRight(text, "0")) <= keptDigits || strings.ContainsAny(text, "eE"))
	return Value{Text: text, Kind: Number, Rounded: rounded}
}
