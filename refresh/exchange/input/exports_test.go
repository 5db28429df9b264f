package input_test

import (
	"archive/zip"
	"bytes"
	"runtime"
	"strings"
	"testing"

	"lbs/grid/datum"
	"lbs/refresh/exchange/input"
)

// Each of these files stands for a kind of fault that a real export has shown.
func TestFilesThatWereMisread(t *testing.T) {
	file := func(name string, e example) example {
		e.name = name
		e.text = fixture("misread/" + name)
		return e
	}
	checkAll(t, resourcesIn, []example{
		file("merged-no-id.csv", example{want: `#101 "Noodle Bar" 28.5501,77.2501; #102 "Taco Stand" 28.5501,77.2501`}),
		file("wkt-cell-as-header.tsv", example{want: `#11 "North Park" 40.5,-74.25; #12 "Old Pier" 40.51,-74.26; #13 "Town Hall" 40.52,-74.27`}),
		file("tsv-two-bare-quotes.txt", example{
			options: input.Options{Format: "tsv", Columns: []string{"id", "name", "alt", "lat", "lon"}},
			want:    `#1 "Alpha" 33.66,-117.82 map[alt:"lfa,Alfa]; #2 "Beta" 34,-118 map[alt:Beeta]; #3 "Gamma" 35,-119 map[alt:Gama"]`,
		}),
		file("wrapper-read-as-place.json", example{want: `#a1 "书店" 39.997,116.316; #a2 "茶馆" 39.996,116.317`}),
		file("google-places.json", example{want: `#p1 "Corner Cafe" (cafe) 48.85,2.35 rating=4.2 map[types:["cafe"]]`}),
		file("overture-shape.parquet", example{want: `#o1 "Corner Cafe" (cafe) 52.1,5.1 map[categories.alternate:["bakery"] categories.primary:cafe confidence:0.9]`}),
		file("liststruct.parquet", example{want: `#a 31.2,121.4 map[addresses:[{"freeform":"1 Bund","country":"CN"},{"locality":"Shanghai","country":"CN"}]]`}),
		file("primary.parquet", example{want: "#a 31.2,121.4"}),
		file("pointz.parquet", example{want: "#a 31.2,121.4"}),
		file("crs-tokyo-datum.geojson", example{options: skipBad, refusal: "EPSG:4301…ogr2ogr"}),
		file("arcgis_page.geojson", example{want: `"x" 35.6,139.7`, report: "one page of more"}),
		file("rounded-id.xlsx", example{refusal: "lost its last digits"}),
		file("formula.xlsx", example{refusal: "line 2: price…formula with no stored value"}),
		file("thousands-points.xlsx", example{want: "#a 31.23,121.47 count=1200; #b 31.24,121.48 count=87"}),
		file("socrata-location.csv", example{want: `"Pump House" 37.41,-122.05 map[Facility:Pump House Location:94000]`}),
		file("japanese.csv", example{want: `"中央公園" 35.63,139.57`}),
		file("german.csv", example{want: `"Ladepunkt A" 52.53,13.36`}),
		file("yelp-business.jsonl", example{want: `#b1 "Corner Cafe" (Cafes) 36.1,-115.1 rating=4.5 count=9 unavailable map[Parking:{"lot":true} Wi-Fi:free ` +
			`categories:["Cafes","Food"] hours.Monday.close:17:00 hours.Monday.open:08:00 is_open:0 stars:4.5 type:business]`}),
		file("place.shp", example{refusal: "Shapefile…ogr2ogr"}),
		file("place.gpkg", example{refusal: "GeoPackage…ogr2ogr"}),
		file("place.kml", example{refusal: "KML…ogr2ogr"}),
		file("place.gpx", example{refusal: "GPX…ogr2ogr…waypoints"}),
		file("taipei_bd09.csv", example{options: input.Options{Datum: datum.BD09}, want: "#taipei 25.033607,121.5648"}),
	})
	checkAll(t, eventsIn, []example{
		file("args.log", example{
			options: input.Options{LogFormat: `$remote_addr [$time_local] "$request_method $uri?$args" $status`},
			want:    "2026-05-01T02:00:00Z user=7 resource=h1 page=/hotel",
		}),
		file("time_us.parquet", example{want: "2026-05-01T00:20:00Z user=u"}),
		file("yelp-review.jsonl", example{want: "2020-01-02T10:00:00Z user=u1 resource=b1 event=r1"}),
		file("segment-anonymous.csv", example{want: "2024-03-01T10:00:00Z cookie=anon-1 page=/a; 2024-03-01T10:01:00Z user=u1 cookie=anon-1 page=/b"}),
		file("event-types.csv", example{refusal: "line 3…Options.EventType 'add_to_cart=click'"}),
		file("event-types.csv", example{
			options: input.Options{EventType: map[string]string{"Add to Cart": "click", "*": "skip"}},
			want:    "2024-03-01T10:00:00Z user=u1 type=view; 2024-03-01T10:01:00Z user=u1 type=click", report: `skipped…"page_ping" on line 4`,
		}),
	})
}

func TestHeadingsByTheirParts(t *testing.T) {
	checkAll(t, resourcesIn, []example{
		{name: "GTFS", text: "stop_id,stop_code,stop_name,stop_lat,stop_lon,zone_id,parent_station\ns1,7,Elm,1,2,z,p", want: `#s1 "Elm" 1,2 map[parent_station:p stop_code:7 zone_id:z]`},
		{
			name: "Zomato", text: "Restaurant ID,Restaurant Name,City,Longitude,Latitude,Aggregate rating,Votes\n6,Le Petit,Makati,2,1,4.8,314",
			want: `#6 "Le Petit" 1,2 rating=4.8 count=314 map[Aggregate rating:4.8 City:Makati Votes:314]`,
		},
		{name: "of something else", text: "brand_id,brand_name,city_name,lat,lon\n1,b,c,1,2", want: "1,2 map[brand_id:1 brand_name:b city_name:c]", report: "no column is known as a name or an id"},
		{name: "a hotel's chain", text: "hotel_chain_id,hotelId,hotelName,lat,lon\nc,h,n,1,2", want: `#h "n" 1,2 map[hotel_chain_id:c]`},
		{name: "a hotel's stars", text: "name,stars,review_count,lat,lon\nn,4,9,1,2", want: `"n" 1,2 count=9 map[stars:4]`},
		{name: "another place's id", text: "station_id,hotel_name,lat,lon\ns,n,1,2", want: `"n" 1,2 map[station_id:s]`},
		{name: "another place beside a name", text: "name,station_id,station_name,lat,lon\nn,s,t,1,2", want: `"n" 1,2 map[station_id:s station_name:t]`},
		{name: "the nearest", text: "nearest_station_name,nearest_station_id,lat,lon\na,b,1,2", want: "1,2 map[nearest_station_id:b nearest_station_name:a]"},
		{name: "an id that rows share", text: "store_id,name,lat,lon\n1,a,1,2\n1,b,1,2", want: `"a" 1,2 map[store_id:1]; "b" 1,2 map[store_id:1]`, report: `"store_id" is not taken`},
		{name: "cities", text: "city_id,city_name,city_lat,city_lng\n1,Oslo,1,2", want: `#1 "Oslo" 1,2`},
		{name: "the hotel, not its city", text: "city_name,city_lat,city_lon,hotel_name,hotel_lat,hotel_lon\nc,1,2,h,3,4", want: `"h" 3,4 map[city_lat:1 city_lon:2 city_name:c]`},
		{name: "only its city", text: "city_name,city_lat,city_lon,hotel_name\nc,1,2,h", want: `"h" 1,2 map[city_name:c]`, report: "may not be the place's own"},
		{name: "two positions", text: "pickup_lat,pickup_lon,dropoff_lat,dropoff_lon\n1,2,3,4", refusal: `several positions…"pickup_lat"…"dropoff_lat"`},
		{name: "degrees before metres", text: "name,X,Y,decimalLatitude,decimalLongitude\na,500000,4000000,1,2", want: `"a" 1,2 map[X:500000 Y:4000000]`},
		{name: "flat is no latitude", text: "name,flat,along\na,1,2", refusal: "no position"},
		{name: "two names", text: "mall_name,shop_name,store_name,lat,lon\nm,a,b,1,2", want: `"a" 1,2 map[mall_name:m store_name:b]`, report: `"shop_name" is taken for the name`},
		{name: "a name in doubt", text: "id,vendor_name,lat,lon\n1,v,1,2", want: "#1 1,2 map[vendor_name:v]", report: `if it is "vendor_name"`},
		{name: "French", text: "id_station;Nom de la station;Coordonnées géographiques\n1;Gare;48.8, 122.3", want: `#1 "Gare" 48.8,122.3`},
		{name: "Opendatasoft", text: "nom;geo_point_2d\nGare;48.8, 2.3", want: `"Gare" 48.8,2.3`},
		{name: "German", text: "Bezeichnung;geogr. Breite;geogr. Länge\nTor;1;2", want: `"Tor" 1,2`},
		{name: "a room's size", text: "Name;Raum Breite;Raum Länge\nSaal;1;2", refusal: "no position"},
		{name: "Spanish", text: "NOMBRE;LATITUD;LONGITUD\nSol;1,5;2", want: `"Sol" 1.5,2`},
		{name: "Italian", text: "Denominazione,Latitudine,Longitudine\nDuomo,1,2", want: `"Duomo" 1,2`}, //nolint:misspell // Italian
		{name: "Russian", text: "Наименование объекта;Широта;Долгота\nПарк;1;2", want: `"Парк" 1,2`},
		{name: "Korean", text: "시설명,위도,경도\n공원,1,2", want: `"공원" 1,2`},
		{name: "Japanese", text: "都道府県名,施設名,緯度,経度\n東京都,公園,1,2", want: `"公園" 1,2 map[都道府県名:東京都]`},
		{name: "Chinese", text: "城市名称,酒店ID,医院名称,中心点纬度,中心点经度\n沪,7,甲,1,2", want: `"甲" 1,2 map[城市名称:沪 酒店ID:7]`},
		{name: "Socrata", text: "Name,Location 1\na,\"1 Elm St\nNew York, NY\n(40.7, -73.9)\"", want: "\"a\" 40.7,-73.9 map[Location 1:1 Elm St\nNew York, NY]"},
		{name: "a cell that is a heading", text: "a,b,c\nPoint,3.5,2.5\nPoint,4.5,2.5", refusal: "no position"},
		{name: "a row of totals", text: "name,lat,lon\na,1,2\nb,3,4\nTotal,4,6", refusal: "line 4…a total"},
		{name: "a petrol station", text: "name,lat,lon\na,1,2\nb,3,4\nTotal,5,6", want: `"a" 1,2; "b" 3,4; "Total" 5,6`},
		{name: "stray quotes", text: "name,lat,lon\n\"a,1,2\nb\",3,4", refusal: "line 2…one row of several"},
		{name: "an address of two lines", text: "lat,lon,address\n1,2,\"Elm St\nTown, ST, 123\"", want: "1,2 map[address:Elm St\nTown, ST, 123]"},
	})
}

func TestShapesOfJSON(t *testing.T) {
	const city = `{"name":"Oslo","lat":1,"lon":2,"hotels":[{"name":"a","lat":3,"lon":4}]}`
	checkAll(t, resourcesIn, []example{
		{
			name: "Google Places, new", report: "one page of more",
			text: `{"places":[{"name":"places/p","id":"p","types":["food","cafe"],"primaryType":"cafe","location":{"latitude":1,"longitude":2},` +
				`"viewport":{"low":{"latitude":0,"longitude":0}},"userRatingCount":7,"displayName":{"text":"Cafe"}}],"nextPageToken":"t"}`,
			want: `#p "Cafe" (cafe) 1,2 count=7 map[name:places/p primaryType:cafe types:["food","cafe"] userRatingCount:7 viewport.low.latitude:0 viewport.low.longitude:0]`,
		},
		{
			name: "Google's details", text: `{"result":{"place_id":"p","name":"a","types":["establishment","bar"],"geometry":{"location":{"lat":1,"lng":2},"viewport":{"northeast":{"lat":3,"lng":4}}}}}`,
			want: `#p "a" (bar) 1,2 map[result.geometry.viewport.northeast.lat:3 result.geometry.viewport.northeast.lng:4 result.types:["establishment","bar"]]`,
		},
		{
			name: "Yelp's API", text: `{"businesses":[{"id":"b","name":"a","categories":[{"alias":"x","title":"Tea"}],"coordinates":{"latitude":1,"longitude":2}}],"region":{"center":{"latitude":5,"longitude":6}}}`,
			want: `#b "a" (Tea) 1,2 map[categories:[{"alias":"x","title":"Tea"}]]`,
		},
		{
			name: "Overture", text: `{"type":"Feature","id":"o","geometry":{"type":"Point","coordinates":[2,1]},"properties":{"type":"place","names":{"primary":"a"},"brand":{"names":{"primary":"b"}}}}`,
			want: `#o "a" 1,2 map[brand.names.primary:b type:place]`,
		},
		{name: "a GeoJSON point as a member", text: `[{"name":"a","location":{"type":"Point","coordinates":[12,55]}}]`, want: `"a" 55,12`},
		{
			name: "ArcGIS", report: "one page of more", want: `"a" 1,2 map[OBJECTID:1]; "b" 1,2 area=[[[[0 0] [0 2] [4 2] [4 0] [0 0]]]]`,
			text: `{"spatialReference":{"wkid":4326},"fields":[{"name":"NAME"}],"features":[{"attributes":{"OBJECTID":1,"NAME":"a"},"geometry":{"x":2,"y":1}},` +
				`{"attributes":{"NAME":"b"},"geometry":{"rings":[[[0,0],[0,2],[4,2],[4,0],[0,0]]]}}],"exceededTransferLimit":true}`,
		},
		{name: "ArcGIS in metres", text: `{"spatialReference":{"wkid":102100,"latestWkid":3857},"features":[{"attributes":{"a":1},"geometry":{"x":2,"y":1}}]}`, refusal: "EPSG:3857"},
		{name: "a CRS at the end", text: `{"features":[{"lat":1,"lon":2}],"crs":{"type":"EPSG","properties":{"code":4230}}}`, refusal: "EPSG:4230"},
		{name: "CRS84", text: `{"crs":{"properties":{"name":"urn:ogc:def:crs:OGC:1.3:CRS84"}},"features":[{"lat":1,"lon":2}]}`, want: "1,2"},
		{name: "CGCS2000", text: `{"crs":{"properties":{"name":"EPSG:4490"}},"features":[{"lat":1,"lon":2}]}`, want: "1,2"},
		{name: "GCJ-02", text: `{"crs":{"properties":{"name":"GCJ-02"}},"features":[{"lat":1,"lon":2}]}`, refusal: "Options.Datum"},
		{name: "a list further in", text: `{"code":0,"data":{"ids":[1,2],"list":[{"lat":1,"lon":2},{"lat":3,"lon":4}]}}`, want: "1,2; 3,4"},
		{name: "pages on lines", text: strings.Repeat(`{"lat":9,"lon":9,"found":[{"lat":1,"lon":2}]}`+"\n", 2), want: "1,2; 1,2"},
		{name: "an array of pages", text: `[{"lat":9,"lon":9,"found":[{"lat":1,"lon":2}]},{"found":[{"lat":3,"lon":4}]}]`, want: "1,2; 3,4"},
		{name: "a first record without a position", text: `{"lat":9,"lon":9,"found":[{"name":"a"},{"name":"b","lat":1,"lon":2}]}`, refusal: "Options.Records found"},
		{name: "records under their ids", text: `{"1":{"lat":1,"lon":2},"2":{"lat":3,"lon":4}}`, refusal: "several positions"},
		{name: "Elasticsearch", text: `{"hits":{"hits":[{"_id":"7","_score":1.0,"_source":{"name":"a","location":{"lat":1,"lon":2}}}]}}`, want: `#7 "a" 1,2 map[_score:1.0]`},
		{name: "a usual list beside another", text: `{"roads":[{"lat":9,"lon":9}],"pois":[{"lat":1,"lon":2}]}`, want: "1,2"},
		{name: "two lists", text: `{"bars":[{"lat":1,"lon":2}],"inns":[{"lat":3,"lon":4}]}`, refusal: `"bars" and "inns"…Options.Records`},
		{name: "a record of records", text: city, refusal: "Options.Records hotels…Options.Records ."},
		{name: "its list", text: city, options: input.Options{Records: "hotels"}, want: `"a" 3,4`},
		{name: "itself", text: city, options: input.Options{Records: "."}, want: `"Oslo" 1,2 map[hotels:[{"name":"a","lat":3,"lon":4}]]`},
		{name: "no such list", text: city, options: input.Options{Records: "inns"}, refusal: `no list "inns"`},
		{name: "a list of unknown fields", text: `{"rows2":[{"n":1,"e":2}]}`, refusal: "Options.Records rows2"},
	})
}

func TestWhatAFileDeclares(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	must(archive.Create("places.shp"))
	must(0, archive.Close())
	checkAll(t, resourcesIn, []example{
		{name: "GeoArrow point", text: fixture("parquet/geoarrow-point.parquet"), want: "#a 55,12 map[lat:1 lon:2]"},
		{name: "GeoArrow polygons", text: fixture("parquet/geoarrow-multipolygon.parquet"), want: "#a 1,2 area=[[[[0 0] [4 0] [4 2] [0 2] [0 0]]]]"},
		{name: "GeoParquet's CRS", text: fixture("parquet/tokyo-datum.parquet"), refusal: "EPSG:4301…ogr2ogr"},
		{name: "degrees beside it", text: fixture("parquet/tokyo-datum-and-degrees.parquet"), want: "#a 1,2 map[g:010100000000000000000000000000000000000000]"},
		{name: "lists and maps", text: fixture("parquet/lists.parquet"), want: `#a 1,2 map[m:{"1":{"k":["x","y"]},"2":null} n:[[1,2],[],null,[3]]]; #b 1,2; #c 1,2 map[m:{"3":{"k":[]}}]`},
		{name: "a row too long", text: fixture("parquet/one-long-row.parquet"), options: skipBad, want: `3,4 map[n:[{"s":"y","t":2}]]`, report: "skipped line 1…16 MiB"},
		{name: "EWKB with a height", text: "geom\n01010000a0e6100000000000000000f03f00000000000000400000000000000840", want: "2,1"},
		{name: "EWKB's SRID", text: "geom\n0101000020cd100000000000000000f03f0000000000000040", refusal: "EPSG:4301"},
		{name: "EWKT's SRID", text: "wkt\n\"SRID=4301;POINT(1 2)\"", refusal: "EPSG:4301"},
		{name: "PBF", text: "\x00\x00\x00\x0d\x0a\x09OSMHeader\x18\x7c", refusal: ".osm.pbf…osmium"},
		{name: "gzipped KML", text: gzipped(fixture("misread/place.kml")), refusal: "KML"},
		{name: "zipped Shapefile", text: zipped.String(), refusal: "Shapefile…/vsizip/"},
		{name: "fifteen digits and zeros", text: workbook(false, [][]any{{"id", "lat", "lon"}, {917340364478189000, 1, 2}}), refusal: "lost its last digits"},
	})
	check(t, eventsIn(fixture("parquet/time-millis.parquet"), input.Options{}), example{want: "2026-05-01T13:05:01.5Z user=u"})
}

func TestHugeParquetListIsRefusedUnread(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(t, resourcesIn(fixture("parquet/thirty-million-zeros.parquet"), input.Options{}), example{refusal: "line 1…limit of 16 MiB"})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 16<<20 {
		t.Errorf("it took %d MiB", allocated>>20)
	}
}

func TestAnalyticsExports(t *testing.T) {
	const at = "2024-03-01T10:00:00Z "
	checkAll(t, eventsIn, []example{
		{
			name: "Segment", want: at + "cookie=a page=/p type=view event=m1; " + at + "user=u cookie=a resource=h type=order event=m2 amount=5",
			text: `{"type":"page","anonymousId":"a","messageId":"m1","timestamp":"2024-03-01T10:00:00Z","context":{"page":{"path":"/p"}}}` + "\n" +
				`{"type":"track","event":"Order Completed","userId":"u","anonymousId":"a","messageId":"m2","timestamp":"2024-03-01T10:00:00Z","properties":{"product_id":"h","total":5}}`,
		},
		{
			name: "Google Analytics", want: at + "cookie=1.2 resource=h page=https://a/b type=view",
			text: `{"event_date":"20240301","event_timestamp":"1709287200000000","event_name":"view_item","user_pseudo_id":"1.2","items":[{"item_id":"h"}],` +
				`"event_params":[{"key":"ga_session_id","value":{"int_value":"1"}},{"key":"page_location","value":{"string_value":"https://a/b"}}]}`,
		},
		{
			name: "Mixpanel", want: at + "device=d page=/p type=view event=i; " + at + "user=u resource=h type=order",
			text: `{"event":"$mp_web_page_view","properties":{"time":1709287200,"distinct_id":"$device:d","$device_id":"d","$insert_id":"i","$current_url":"/p"}}` + "\n" +
				`{"event":"Purchase","properties":{"time":1709287200,"distinct_id":"u","hotel_id":"h"}}`,
		},
		{
			name: "Amplitude", want: at + "user=u device=d resource=h type=click event=i at=1.0000000,2.0000000",
			text: `{"amplitude_id":9,"user_id":"u","device_id":"d","session_id":-1,"event_id":3,"$insert_id":"i","event_time":"2024-03-01 10:00:00.000000",` +
				`"event_type":"click","location_lat":1,"location_lng":2,"event_properties":{"item_id":"h"}}`,
		},
		{name: "a site is no place", text: "time,uid,site_id,Hotel ID,dest_lat,dest_lon\n1709287200,u,s,h,1,2", want: at + "user=u resource=h"},
		{
			name: "second thoughts", text: "time,uid,poi_id,type\n1709287200,u,h,收藏\n1709287200,u,h,Dislike\n1709287200,u,h,refund",
			want: at + "user=u resource=h type=save; " + at + "user=u resource=h type=dislike; " + at + "user=u resource=h type=cancel",
		},
		{name: "a source", text: "time,uid,poi_id\n1709287200,u,1\n1709287200,u,", options: input.Options{Source: "a"}, want: at + "user=u resource=a:1; " + at + "user=u"},
		{name: "an unknown mapping", text: "time,uid", options: input.Options{EventType: map[string]string{"a": "b"}}, refusal: "Options.EventType a=b"},
	})
}

func TestAStreamKeepsTheIDsOfTheFirstRelease(t *testing.T) {
	mapper := must(input.NewResourceMapper(input.Options{}))
	got := must(mapper.Convert([]string{"hotel_id", "hotel_name", "lat", "lon"}, []string{"7", "a", "1", "2"}))
	nameless := must(mapper.Convert([]string{"lat", "lon"}, []string{"1", "2"}))
	if got.ID != nameless.ID || got.Name != "a" {
		t.Errorf("got %s; want the id %s", describe(got), nameless.ID)
	}
	wantPieces(t, mapper.Report().String(), `"hotel_id" is not taken`)
}
