package querycmd

import (
	"os"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/units"
)

// conditionFlags say which resources a query is about, whether it lists, counts or clusters them.
type conditionFlags struct {
	Lat         *float64      `placeholder:"DEGREES" help:"Latitude. With an area, its centre or the route's start stands in."`
	Lon         *float64      `placeholder:"DEGREES" help:"Longitude."`
	Datum       string        `placeholder:"NAME" help:"Of the position, the areas and the results: wgs84 (default), gcj02 or bd09."`
	Q           string        `short:"q" placeholder:"TEXT" help:"What someone typed: words of a name, Chinese or pinyin."`
	Category    []string      `sep:"none" placeholder:"NAME" help:"One category, or several with commas. Default: all."`
	Radius      *units.Metres `placeholder:"DISTANCE" help:"Greatest distance, as in 500m or 2km."`
	MinDistance units.Metres  `placeholder:"DISTANCE" help:"Least distance."`
	BBox        string        `name:"bbox" placeholder:"W,S,E,N" help:"Only within this box."`
	Polygon     string        `placeholder:"TEXT|@FILE" help:"Only within this polygon, as GeoJSON or WKT."`
	Route       string        `placeholder:"TEXT|@FILE" help:"Only along this line: an encoded polyline, GeoJSON or WKT."`
	RouteBuffer *units.Metres `placeholder:"DISTANCE" help:"How far off the route. Default: 500m."`
	Filter      string        `placeholder:"EXPR" help:"A condition, as in 'price < 300 AND tags:wifi'."`
	OpenNow     bool          `help:"Only what is open at --time, by its opening_hours."`
	CheckIn     string        `placeholder:"DATE" help:"Only what is on sale on every night from this date, as in 2027-02-01."`
	CheckOut    string        `placeholder:"DATE" help:"The date of leaving."`
	Units       int32         `placeholder:"N" help:"How many units each night must have left. Default: 1."`
	Time        time.Time     `placeholder:"RFC3339" help:"The query's clock. Default: now."`
}

// fill gives a request the conditions. Every kind of request numbers them as NearbyRequest does.
func (f *conditionFlags) fill(request proto.Message) (err error) {
	conditions := &lbsv1.NearbyRequest{
		Lat: f.Lat, Lon: f.Lon, Datum: f.Datum, Category: convert.Categories(f.Category), Q: f.Q,
		RadiusM: (*float64)(f.Radius), MinDistanceM: float64(f.MinDistance), Filter: f.Filter, Time: convert.Timestamp(f.Time),
		CheckIn: f.CheckIn, CheckOut: f.CheckOut, Units: f.Units,
		OpenNow: f.OpenNow, Bbox: f.BBox, RouteBufferM: (*float64)(f.RouteBuffer),
	}
	if conditions.Polygon, err = textOrFile(f.Polygon); err != nil {
		return err
	}
	if conditions.Route, err = textOrFile(f.Route); err != nil {
		return err
	}
	encoded, err := proto.Marshal(conditions)
	if err != nil {
		return err
	}
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(encoded, request)
}

// textOrFile reads the file that a value such as @district.geojson names. A
// polyline can start with @ too, but has no dot or slash.
func textOrFile(value string) (string, error) {
	name, isFile := strings.CutPrefix(value, "@")
	if !isFile || !strings.ContainsAny(name, "./") {
		return value, nil
	}
	text, err := os.ReadFile(name)
	return string(text), err
}
