package input_test

import (
	"strings"
	"testing"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/refresh/exchange/input"
)

var skipBad = input.Options{SkipBad: true}

func mapping(pairs ...string) input.Options {
	options := input.Options{Map: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		options.Map[pairs[i]] = pairs[i+1]
	}
	return options
}

var tableExamples = []example{
	{name: "pipes", text: "name|lat|lon\na, b|1|2", want: `"a, b" 1,2`},
	{name: "full-width", text: "名称，纬度，经度\n甲，１．５，−2", want: `"甲" 1.5,-2`},
	{name: "sep line and titles", text: "sep=;\nLocation\nlat;lon\n1,5;2,5\n", want: "1.5,2.5", report: "above the header"},
	{name: "space around quotes", text: "lat, name, lon\n1, \"a, b\" , 2\r", want: `"a, b" 1,2`},
	{name: "bare quotes", text: "name\tlat\tlon\n5\" pizza\t1\t2\n\"Jardin\" Café\t3\t4", want: `"5\" pizza" 1,2; "\"Jardin\" Café" 3,4`},
	{name: "unclosed quote", text: "name,lat,lon\n\"a,1,2\nb,3,4\n\"c\",5,6", refusal: "line 2…not closed"},
	{name: "unclosed quote costs a row", text: "name,lat,lon\n\"a,1,2\nb,3,4\n\"c\",5,6", options: skipBad, want: `"b" 3,4; "c" 5,6`, report: "skipped line 2"},
	{name: "unquoted decimal commas", text: "lat,lon\n31,3,120,5", refusal: "line 2…4 cells"},
	{name: "short row", text: "lat,lon,name\n1,2", want: "1,2", report: "fewer cells"},
	{name: "cut in mid-row", text: "lat,lon,name\n1,2,a\n31.2,12", refusal: "line 3…cut short"},
	{name: "short rows by habit", text: "lat,lon,name\n1,2,a\n3,4\n5,6", want: `"a" 1,2; 3,4; 5,6`, report: "fewer cells"},
	{name: "joined files", text: "lat,lon\n1,2\n\ufeffLAT,LON\n3,4", want: "1,2; 3,4"},
	{name: "joined files with more columns", text: "lat,lon\n1,2\nlat,lon,name\n3,4,a", refusal: "line 3…second header"},
	{name: "joined files with other columns", text: "lat,lon\n1,2\nLon,Lat\n4,3", options: skipBad, refusal: "line 3…second header"},
	{name: "a header in two languages", text: "id,name,lat,lon\nid,name,纬度,经度\na,b,1,2", options: skipBad, want: `#a "b" 1,2`},
	{name: "numbers as headings", text: "id,lat,lon,1,2\n1,3,4,2,", want: "#1 3,4 map[1:2]"},
	{name: "a header in two rows", text: "id,name,where,\nid,name,lat,lon\na,b,1,2", want: `#a "b" 1,2`},
	{name: "a spare separator", text: "lat,lon,price,n\n1,2,1,20,\n1,2,5,", want: "1,2 price=1 map[n:20]; 1,2 price=5", report: "more cells…on line 2"},
	{name: "spare separators by habit", text: "lat,lon,price,n\n1,2,1,200,\n1,2,5,,", want: "1,2 price=1 map[n:200]; 1,2 price=5"},
	{name: "unquoted thousands", text: "lat,lon,price,n\n1,2,1,200,\n1,2,5,", options: skipBad, refusal: "line 2…1,200"},
	{name: "unquoted thousands cost a row", text: "lat,lon,price,n\n1,2,5,\n1,2,¥1,200.50,\n3,4,6,", options: skipBad, want: "1,2 price=5; 3,4 price=6", report: "skipped line 3"},
	{name: "every row bad", text: "lat,lon\n120,31", options: skipBad, refusal: "every row is bad…line 2…swapped"},
	{name: "no rows", text: "lat,lon\n", report: "no rows"},
	{name: "no header", text: "a,1,2\nb,3,4", refusal: "line 1…no position…Options.Columns"},
	{name: "columns", text: "a,1,2\nb,3,4", options: input.Options{Columns: []string{"name", "lat", "lon"}}, want: `"a" 1,2; "b" 3,4`},
	{name: "columns that either separator fits", text: "a\t120,31", options: input.Options{Columns: []string{"id", "position"}}, want: "#a 31,120"},
	{name: "one column", text: "坐标\n120,31\n\"121,32\"", want: "31,120; 32,121"},
	{name: "two columns of a name", text: "lat,lon,Lat\n1,2,3", refusal: "columns 1 and 3…Options.Map lat="},
	{name: "others", text: "lat,lon,type,category,n,n,,cc\n1,2,t,c,a,b,x,NA", want: "(c) 1,2 map[cc:NA column_7:x n:a n_2:b type:t]"},
	{name: "others whose numbered name is taken", text: "lat,lon,n,n_2,n\n1,2,a,b,c", want: "1,2 map[n:a n_2:b n_3:c]"},
	{name: "markers", text: "id,name,lat,lon,rating,price,note\n=\"007\",Nan,1,2,暂无,[],N/A", want: `#007 "Nan" 1,2`},
	{name: "apostrophes", text: "name,lat,lon\n's-Hertogenbosch,1,2\n'=a,3,4", want: `"'s-Hertogenbosch" 1,2; "=a" 3,4`},
	{name: "map", text: "a,B,lat,lon\n1,2,3,4", options: mapping("lat", "a", "lng", "b", "id", "a"), want: "#1 1,2 map[lat:3 lon:4]", report: `lon          <- "B"`},
	{name: "map swaps", text: "lat,lon\n120,31", options: mapping("lat", "lon", "lon", "lat"), want: "31,120"},
	{name: "map leaves out", text: "lat,lon,price\n1,2,3", options: mapping("price", ""), want: "1,2 map[price:3]"},
	{name: "map to no column", text: "lat,lon\n1,2", options: mapping("name", "x"), refusal: `Options.Map name=x…"lat" "lon"`},
	{name: "map of no field", text: "lat,lon\n1,2", options: mapping("ratng", "lat"), refusal: "not a field…rating…attributes.ratng=lat"},
	{
		name: "map of attributes", text: "lat,lon,星级,t,stars,x\n1,2,4,a,9,24/7", options: mapping("stars", "星级", "attributes.type", "T", "opening_hours", "x"),
		want: "1,2 map[opening_hours:24/7 stars:4 stars_2:9 type:a]", report: `attributes.stars <- "星级"…1 understood`,
	},
	{name: "map of an attribute to no column", text: "lat,lon\n1,2", options: mapping("stars", "x"), refusal: "Options.Map stars=x…no such column"},
	{name: "category fills gaps", text: "lat,lon,category\n1,2,a\n3,4,", options: input.Options{Category: "c"}, want: "(a) 1,2; (c) 3,4"},
	{name: "category beats a guess", text: "lat,lon,type\n1,2,a", options: input.Options{Category: "c"}, want: "(c) 1,2 map[type:a]"},
	{name: "bad byte far down", text: "lat,lon,name\n1,2,a\n1,2,\xb0\xa1", options: skipBad, refusal: "line 3…Options.Encoding"},
	{name: "wrong encoding", text: "lat,lon,name\n1,2,\x81", options: input.Options{Encoding: "gbk"}, refusal: "line 2…not gbk…Options.Encoding"},
	{name: "UTF-16 without a mark", text: "l\x00a\x00t\x00\n\x001\x00", refusal: "Options.Encoding"},
	{name: "unknown encoding", text: "a", options: input.Options{Encoding: "ansi"}, refusal: `Options.Encoding "ansi"`},
	{name: "datum in a heading", text: "纬度(GCJ02),经度(GCJ02)\n31,121", want: "31,121", report: "Options.Datum gcj02"},
}

var positionExamples = []example{
	{name: "degrees and minutes", text: "lat;lon\n31°13'48\"N;W 70,5°\n南纬1.5;东经2度30分", want: "31.23,-70.5; -1.5,2.5"},
	{name: "wrong hemisphere", text: "lat,lon\n12E,55N", refusal: "swapped"},
	{name: "NaN", text: "lat,lon\nNaN,1", refusal: `lat: "NaN"`},
	{name: "a later row settles a pair", text: "坐标;id\n12.5,55.5;a\n120, 31;b", want: "#a 55.5,12.5; #b 31,120"},
	{name: "pairs disagree", text: "coords;id\n31,120;a\n120,31;b", options: skipBad, refusal: "line 3…line 2…Options.PairOrder"},
	{name: "pair order given", text: "coords;id\n(12.5 55.5);a", options: input.Options{PairOrder: "lng,lat"}, want: "#a 55.5,12.5"},
	{name: "pair against the order", text: "coords;id\n120,31;a", options: input.Options{PairOrder: "lat,lon"}, refusal: "does not fit Options.PairOrder lat,lon"},
	{name: "heading gives the order", text: "LngLat|id\n12,5; 55,5|a", want: "#a 55.5,12.5"},
	{name: "letters give the order", text: "position|id\n12.5E, 55.5N|a", want: "#a 55.5,12.5"},
	{name: "WKT", text: "wkt;id\nPOINT (12 55);a\n\"SRID=4326;point z(1 2 3)\";b\nPOLYGON((0 0, 4 0, 4 2, 0 2, 0 0));c", want: "#a 55,12; #b 2,1; #c 1,2 area=[[[[0 0] [4 0] [4 2] [0 2] [0 0]]]]"},
	{name: "empty WKT", text: "wkt\nPOINT EMPTY", refusal: "line 2: position"},
	{name: "WKB", text: "geom\n0101000020E6100000000000000000F03F0000000000000040", want: "2,1"},
	{name: "an address is no position", text: "name,location\na,Main Street", refusal: `"location"…neither a pair`},
	{name: "an address beside a position", text: "lat,lon,location\n1,2,Main Street", want: "1,2 map[location:Main Street]"},
}

var amountExamples = []example{
	{name: "not numbers", text: "lat,lon,评分,Price\n1,2,good,$$$", want: "1,2 map[Price:$$$ 评分:good]", report: `price that is not a number…"$$$" on line 2`},
	{name: "units", text: "lat;lon;价格（元）;rating\n1;2;¥1,328.50;4.5分\n1;2;1 328元;5", want: "1,2 rating=4.5 price=1328.5; 1,2 rating=5 price=1328"},
	{name: "a later row settles the mark", text: "lat;lon;price\n1;2;1.234\n1;2;5,5", want: "1,2 price=1234; 1,2 price=5.5"},
	{name: "coordinates settle the mark", text: "lat;lon;price\n1,5;2;1.234\n1,5;2;1,234", want: "1.5,2 price=1234; 1.5,2 price=1.234"},
	{name: "nothing settles the mark", text: "lat;lon;price\n1;2;1,234", refusal: "line 2…Options.Decimal point or Options.Decimal comma"},
	{name: "mark given", text: "lat;lon;price\n1;2;1,234", options: input.Options{Decimal: "point"}, want: "1,2 price=1234"},
	{name: "marks disagree", text: "lat;lon;price\n1;2;5.5\n1;2;1,234\n1;2;5,5", refusal: "line 4…line 2…Options.Decimal"},
	{name: "counts are whole", text: "lat;lon;评论数\n1;2;1.234\n1;2;12.0", want: "1,2 count=1234; 1,2 count=12"},
	{name: "negative count", text: "lat,lon,rating_count\n1,2,-5.5", refusal: "rating_count…whole number"},
	{name: "negative price", text: "lat,lon,price\n1,2,-1", refusal: "line 2: price"},
	{name: "rating out of ten", text: "lat,lon,rating\n1,2,8.5", want: "1,2 rating=8.5", report: "Options.RatingMax"},
	{name: "tags and availability", text: "lat,lon,标签,available\n1,2,wifi、 pool,否\n1,2,\"['a', 'b']\",", want: `1,2 ["wifi" "pool"] unavailable; 1,2 ["a" "b"]`},
	{name: "tags in brackets or lines", text: "lat;lon;tags\n1;2;[a, b c]\n1;2;[ 'a', 'b' ]\n1;2;\"a\nb\"\n1;2;[a]|[b]", want: `1,2 ["a" "b c"]; 1,2 ["a" "b"]; 1,2 ["a" "b"]; 1,2 ["[a]" "[b]"]`},
	{name: "categories from pandas", text: "lat;lon;category\n1;2;['a', 'b']", want: "(a) 1,2 map[category:['a', 'b']]"},
	{name: "thousands of ten thousands", text: "lat;lon;price\n1.5;2;1,200万\n1.5;2;1.2万", want: "1.5,2 price=1.2e+07; 1.5,2 price=12000"},
	{name: "unclear availability", text: "lat,lon,available\n1,2,soon", refusal: "available…soon"},
}

var jsonExamples = []example{
	{name: "long id", text: `{"id":9007199254740993,"lat":1,"lon":2,"price":1.234,"category":" a "}`, want: "#9007199254740993 (a) 1,2 price=1.234"},
	{name: "NaN from Python", text: `{"name":"NaN","lat":1,"lon":2,"rating":NaN}`, want: `"NaN" 1,2`},
	{name: "broken lines", text: "{\"lat\":1,\n{\"lat\":1,\"lon\":2}\n7\n{\"lat\":3,\"lon\":4}", options: skipBad, want: "1,2; 3,4", report: "skipped line 1…skipped line 3"},
	{name: "no position and an empty list", text: "{\"name\":\"a\",\"tags\":[]}\n{\"lat\":1,\"lon\":2}", refusal: "line 1…no position"},
	{name: "a record with a list", text: `{"lat":1,"lon":2,"features":[{"a": 1}]}`, want: `1,2 map[features:[{"a":1}]]`},
	{name: "cut short", text: "[{\"lat\":1,\"lon\":2},\n", options: skipBad, refusal: "cut short"},
	{name: "one long line", text: `[{"lat":1,"lon":2},{"lat":1,"lon":2},{"lat":99,"lon":2}]`, refusal: "line 1: record 3: lat"},
	{name: "a name twice", text: `[{"lat":1,"lon":2,"lat":3}]`, refusal: "duplicate"},
	{name: "comment", text: "// places\n[{\"lat\":1,\"lon\":2}]", refusal: "line 2…no comments"},
	{name: "map to no name", text: `{"lat":1,"lon":2}`, options: mapping("name", "x"), refusal: "Options.Map name=x"},
	{
		name: "Amap", text: `{"status":"1","pois":[{"id":"B0","typecode":"1","location":"121.5,31.2","tel":[],"biz_ext":{"rating":"4.5","cost":[]}}]}`,
		want: "#B0 31.2,121.5 rating=4.5 map[typecode:1]", report: "Options.Datum",
	},
	{
		name: "polygon", want: "#p 1,2 map[lat:9] area=[[[[0 0] [1 0] [4 0] [4 2] [0 2] [0 0]]]]",
		text: `{"id":0,"properties":{"id":"p","lat":9},"geometry":{"type":"Polygon","coordinates":[[[0,0],[1,0],[4,0],[4,2],[0,2],[0,0]]]}}`,
	},
	{
		name: "polygon across the antimeridian", want: "1,-179.5 area=[[[[179 0] [182 0] [182 2] [179 2] [179 0]]]]",
		text: `{"type":"Feature","geometry":{"type":"MultiPolygon","coordinates":[[[[179,0],[-178,0],[-178,2],[179,2],[179,0]]]]}}`,
	},
	{name: "null coordinate", text: `{"type":"Feature","geometry":{"type":"Point","coordinates":[1,null]}}`, refusal: "not a number"},
	{name: "no geometry", text: `{"features":[{"type":"Feature","geometry":null,"properties":{"name":"a"}}]}`, refusal: "no position"},
	{name: "no features", text: `{"type":"FeatureCollection","features":[]}`, report: "no rows"},
	{
		name: "Overpass", report: "no tags",
		text: `{"version":0.6,"osm3s":{"copyright":"x"},"elements":[
			{"type":"node","id":1,"lat":1,"lon":2,"tags":{"name":"a","amenity":"cafe"}},
			{"type":"node","id":2,"lat":1,"lon":2},
			{"type":"relation","id":1,"center":{"lat":3,"lon":4},"tags":{"type":"multipolygon","leisure":"park"}},
			{"type":"way","id":1,"geometry":[{"lat":0,"lon":0},{"lat":2,"lon":4}],"tags":{"shop":"yes"}}]}`,
		want: `#node/1 "a" (cafe) 1,2 map[amenity:cafe]; #relation/1 (park) 3,4 map[leisure:park type:multipolygon]; #way/1 (shop) 1,2 map[shop:yes]`,
	},
	{name: "Overpass without centres", text: `{"elements":[{"type":"way","id":1,"nodes":[1],"tags":{"name":"a"}}]}`, refusal: "out center"},
	{name: "Overpass timed out", text: `{"elements":[],"remark":"runtime error: Query timed out"}`, refusal: "incomplete"},
}

func TestTables(t *testing.T)    { checkAll(t, resourcesIn, tableExamples) }
func TestPositions(t *testing.T) { checkAll(t, resourcesIn, positionExamples) }
func TestAmounts(t *testing.T)   { checkAll(t, resourcesIn, amountExamples) }
func TestJSON(t *testing.T)      { checkAll(t, resourcesIn, jsonExamples) }

func TestDatum(t *testing.T) {
	want := grid.MustPoint(31.2304, 121.4737)
	read := must(collect(resourcesIn("lat,lon\n"+datum.BD09.FromWGS84(want).String(), input.Options{Datum: datum.BD09})))
	if off := grid.Distance(read[0].Position, want); off > 0.05 {
		t.Errorf("the position is %.2f m off", off)
	}
}

func TestMapperTakesEachRecordAlone(t *testing.T) {
	mapper := must(input.NewResourceMapper(mapping("name", "hotel")))
	names := []string{"hotel", "location", "price", "city"}
	if got := describe(must(mapper.Convert(names, []string{"a  ", "120,31", "1.234", ""}))); got != `"a" 31,120 price=1.234` {
		t.Error(got)
	}
	if _, err := mapper.Convert(names, []string{"b", "12,55", "", ""}); err == nil {
		t.Error("an earlier record settled the order of a pair")
	}
	if got := strings.Join(mapper.Fields(names), ","); got != "name,position,price," {
		t.Errorf("the fields are %q", got)
	}
}
