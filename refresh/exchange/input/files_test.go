package input_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"lbs/refresh/exchange/input"
)

const catalogue = `#007 "湖畔客栈" (hotel) 31.3012,120.5853 rating=4.7 price=328; ` +
	`#008 "Café \"Jardin\", Suzhou" (restaurant) 31.3105,120.6201 rating=4.2 price=85.5; ` +
	`#009 "=城门博物馆" (sight) 31.324,120.629 price=0`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return packed.String()
}

func TestOneCatalogueSavedManyWays(t *testing.T) {
	paths := must(filepath.Glob("testdata/same/*"))
	if len(paths) < 11 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var read int64
			options := input.Options{Progress: func(bytes int64) { read += bytes }}
			if strings.Contains(path, "gb18030") {
				check(t, input.Resources([]string{path}, input.Options{SkipBad: true}), example{refusal: "line 1…not UTF-8…Options.Encoding"})
				options.Encoding = "gb18030"
			}
			check(t, input.Resources([]string{path}, options), example{want: catalogue})
			if size := input.Size([]string{path}); read != size {
				t.Errorf("progress adds up to %d of %d bytes", read, size)
			}
		})
	}
}

func TestRefusedFiles(t *testing.T) {
	for name, e := range map[string]example{
		"ambiguous-pair":    {refusal: "line 2…55.68,12.59…Options.PairOrder lat,lon", options: input.Options{SkipBad: true}},
		"empty-coordinate":  {refusal: "line 3…empty…fill in"},
		"projected-metres":  {refusal: "line 2…projected metres…WGS-84"},
		"swapped":           {refusal: "line 2…swapped…Options.Map lat=lon Options.Map lon=lat"},
		"one-id-two-places": {refusal: "line 2…rounded…as text"},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, input.Resources([]string{"testdata/refused/" + name + ".csv"}, e.options), e)
		})
	}
}

func TestPackedAndBinaryFiles(t *testing.T) {
	packed, parquet := gzipped(fixture("same/clean.csv")), fixture("same/geometry.parquet")
	checkAll(t, resourcesIn, []example{
		{name: "gzip", text: packed, want: catalogue},
		{name: "gzip cut short", text: packed[:len(packed)-9], options: input.Options{SkipBad: true}, refusal: "cut short"},
		{name: "parquet cut short", text: parquet[:len(parquet)-9], refusal: "cut short"},
		{name: "xls", text: "\xd0\xcf\x11\xe0....", refusal: "save it as a plain .xlsx"},
		{
			name: "parquet with nested columns", text: fixture("nested.parquet"), options: input.Options{Timezone: "Asia/Shanghai"},
			want: `#18446744073709551615 -33.8688,151.2093 ["wifi" "a,b"] unavailable until=2030-01-01T19:04:05Z map[b:y lat:x opened:1999-12-31]; #2 1.5,2`,
		},
	})
	check(t, eventsIn(fixture("int96.parquet"), input.Options{}), example{want: "2014-04-16T05:55:00.25Z user=7"})
}

// workbook has a sheet for each table, named Sheet1, Sheet2 and so on.
func workbook(epoch1904 bool, tables ...[][]any) string {
	book := excelize.NewFile()
	must(0, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &epoch1904}))
	for i, table := range tables {
		sheet := fmt.Sprint("Sheet", i+1)
		must(book.NewSheet(sheet))
		for j, row := range table {
			must(0, book.SetSheetRow(sheet, fmt.Sprint("A", j+1), &row))
		}
	}
	return must(book.WriteToBuffer()).String()
}

// repack copies a workbook, changing the content of its first sheet.
func repack(book string, change func(*zip.Writer, string, []byte)) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range must(zip.NewReader(strings.NewReader(book), int64(len(book)))).File {
		if !strings.HasSuffix(part.Name, "sheet1.xml") {
			must(0, w.Copy(part))
			continue
		}
		var content bytes.Buffer
		must(content.ReadFrom(must(part.Open())))
		change(w, part.Name, content.Bytes())
	}
	must(0, w.Close())
	return out.String()
}

func TestWorkbooks(t *testing.T) {
	notes := [][]any{{"Read me"}}
	hotels := [][]any{{"lat", "lon", "price", "expires_at"}, {1, 2, 1.234, time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)}}
	sights := [][]any{{"lat", "lon"}, {3, 4}, {}, {5, 6}}
	const hotel = "1,2 price=1.234 until=2030-01-02T03:04:05Z"
	checkAll(t, resourcesIn, []example{
		{name: "later sheet", text: workbook(false, notes, hotels), want: hotel, report: `sheet "Sheet2"`},
		{name: "days from 1904", text: workbook(true, hotels), want: hotel},
		{name: "two sheets", text: workbook(false, hotels, sights), refusal: `"Sheet1" and "Sheet2"…Options.Sheet`},
		{name: "chosen sheet", text: workbook(false, hotels, sights), options: input.Options{Sheet: "sheet2"}, want: "3,4; 5,6"},
		{name: "no such sheet", text: workbook(false, hotels), options: input.Options{Sheet: "x"}, refusal: "Options.Sheet…Sheet1"},
		{name: "row number", text: workbook(false, append(sights, []any{7})), refusal: "line 5: lon"},
		{name: "sheet cut short", refusal: "cannot be read…sheet1.xml", text: repack(workbook(false, sights), func(w *zip.Writer, name string, content []byte) {
			must(must(w.Create(name)).Write(content[:bytes.LastIndex(content, []byte("<row"))]))
		})},
		{name: "too large unpacked", refusal: "limit of 1024 MiB", text: repack(workbook(false, sights), func(w *zip.Writer, name string, _ []byte) {
			must(w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: 2 << 30}))
		})},
	})
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("x", 17<<20)
	checkAll(t, resourcesIn, []example{
		{name: "long row", text: "lat,lon,name\n1,2,a\n1,2," + long, refusal: "line 3…limit of 16 MiB"},
		{name: "long JSON row", text: `[{"lat":1,"lon":2,"name":"` + long + `"}]`, refusal: "limit of 16 MiB"},
		{name: "wide row", text: "lat,lon\n" + strings.Repeat(",", 20000), refusal: "line 2…limit of 16384 columns"},
		{name: "deep array", text: strings.Repeat("[", 1<<20), refusal: "nested deeper than the limit of 32"},
		{name: "deep line", text: "{\"lat\":1,\"lon\":2}\n" + strings.Repeat(`{"a":`, 1<<20), refusal: "line 2…nested deeper"},
		{name: "long name", text: "lat,lon,name\n1,2," + long[:70000], refusal: "line 2: name…65536"},
	})
}

// Rows of changing length put every kind of boundary at the edge of the reader's buffer.
func TestLinesAreCountedAcrossBuffers(t *testing.T) {
	const rows = 20000
	for name, layout := range map[string]struct {
		head, row, tail string
		lines           int // in a row
	}{
		"csv":        {"id,lat,lon,name\r\n", "%d,1,2,\"名\"\"\r\n%s\" \r\n", "", 2},
		"csv and CR": {"id,lat,lon,name\r", "%d,1,2,名%s\r", "", 1},
		"jsonl":      {"\r\n", `{"id":%d,"lat":1,"lon":2,"name":"名\"%s"}` + "\r\n", "", 1},
		"json":       {`{"results":[` + "\r\n", `{"id":%d,"lat":1,` + "\r\n" + `"lon":2,"name":"名\"%s"},` + "\r\n\r\n", "]}", 3},
	} {
		var text strings.Builder
		for i := range rows {
			fmt.Fprintf(&text, layout.row, i, strings.Repeat("x", 1+i%97))
		}
		i := 0
		for row, err := range resourcesIn(layout.head+text.String()+layout.tail, input.Options{}).All() {
			if err != nil || row.Line != 2+i*layout.lines || row.Value.ID != fmt.Sprint(i) || strings.Count(row.Value.Name, "x") != 1+i%97 {
				t.Fatalf("%s: row %d is %+v, %v", name, i, row, err)
			}
			i++
		}
		if i != rows {
			t.Errorf("%s: read %d rows of %d", name, i, rows)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	paths := []string{"testdata/same/clean.csv", "testdata/refused/empty-coordinate.csv"}
	reader := input.Resources(paths, input.Options{})
	_, err := collect(reader)
	if fault, ok := errors.AsType[*input.Error](err); !ok || fault.File != paths[1] || fault.Line != 3 || !fault.Skippable {
		t.Errorf("got %#v", err)
	}
	reader = input.Resources(paths, input.Options{SkipBad: true})
	must(collect(reader))
	var counts []int
	for _, report := range reader.Reports() {
		counts = append(counts, report.Rows, report.Skipped)
	}
	if !slices.Equal(counts, []int{3, 0, 1, 1}) {
		t.Errorf("rows and skipped rows are %v", counts)
	}
	check(t, input.Resources([]string{"testdata"}, input.Options{}), example{refusal: "is a folder"})
}

func TestDamagedWorkbookIsRefusedOrUnchanged(t *testing.T) {
	book := fixture("same/rounded-display.xlsx")
	want := must(collect(resourcesIn(book, input.Options{})))
	for at := 0; at < len(book); at += 23 {
		damaged := []byte(book)
		damaged[at] ^= 0x55
		if got, err := collect(resourcesIn(string(damaged), input.Options{})); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("with byte %d damaged it reads as %+v", at, got)
		}
	}
}

func TestWorkbookTextKeepsItsDigits(t *testing.T) {
	const cookie = "1234567890.1714552200" // as Google Analytics makes them
	book := excelize.NewFile()
	err := errors.Join(
		book.SetSheetRow("Sheet1", "A1", &[]any{"time", "cookie_id"}),
		book.SetSheetRow("Sheet1", "A2", &[]any{1397642100, cookie}),
	)
	if err != nil {
		t.Fatal(err)
	}
	file := must(book.WriteToBuffer()).String()
	check(t, eventsIn(file, input.Options{}), example{want: "2014-04-16T09:55:00Z cookie=" + cookie})
}

func TestParquetTextThatIsNotUTF8IsRefused(t *testing.T) {
	type place struct {
		Name     string
		Lat, Lon float64
	}
	file := parquetOf(t, place{"\xb1\xb1\xbe\xa9", 39.9, 116.4}) // 北京, in GBK
	check(t, resourcesIn(file, input.Options{}), example{refusal: "line 1…name…not UTF-8"})
}

func TestNestedParquetTextThatIsNotUTF8IsRefused(t *testing.T) {
	const gbk = "\xb1\xb1\xbe\xa9"
	type place struct {
		Lat, Lon   float64
		Tags       []string
		Names      map[string]string
		Extra      string `parquet:"Extra,json"`
		Attributes string
	}
	for column, row := range map[string]place{
		"Tags":       {Tags: []string{"a", gbk}},
		"Names":      {Names: map[string]string{gbk: "a"}},
		"Extra":      {Extra: `["` + gbk + `"]`},
		"Attributes": {Attributes: `{"a":"` + gbk + `"}`},
	} {
		t.Run(column, func(t *testing.T) {
			file := parquetOf(t, row, place{Lat: 1, Lon: 2})
			check(t, resourcesIn(file, skipBad), example{want: "1,2", report: "skipped line 1…not UTF-8"})
		})
	}
	type visit struct{ Time, User, Agent string }
	file := parquetOf(t, visit{"1397642100", "u", gbk})
	check(t, eventsIn(file, input.Options{}), example{want: "2014-04-16T09:55:00Z user=u"}) // that column is unused
}

// Stores hold these ids, so their spelling must never change.
func TestBinaryParquetIDs(t *testing.T) {
	type fixed struct {
		ID       [2]byte
		Lat, Lon float64
	}
	type varying struct {
		ID       []byte
		Lat, Lon float64
	}
	const want = "#b1ff 1,2; #0161 1,2; #ab 1,2"
	file := parquetOf(t, fixed{[2]byte{0xb1, 0xff}, 1, 2}, fixed{[2]byte{1, 'a'}, 1, 2}, fixed{[2]byte{'a', 'b'}, 1, 2})
	check(t, resourcesIn(file, input.Options{}), example{want: want})
	file = parquetOf(t, varying{[]byte{0xb1, 0xff}, 1, 2}, varying{[]byte{1, 'a'}, 1, 2}, varying{[]byte("ab"), 1, 2})
	check(t, resourcesIn(file, input.Options{}), example{want: want})
}

func parquetOf[T any](t *testing.T, rows ...T) string {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// Parquet pages need not have checksums, so damage can pass for data, but not for invalid data.
func TestDamagedParquetIsSafeToRead(t *testing.T) {
	for _, name := range []string{"same/geometry.parquet", "nested.parquet"} {
		for at := range len(fixture(name)) {
			damaged := []byte(fixture(name))
			damaged[at] ^= 0xff
			checkResourcesAreValid(t, damaged)
		}
	}
}
