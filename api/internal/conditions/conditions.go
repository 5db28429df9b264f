package main

// condition is one parameter that says which resources a query is about,
// whether it lists, counts, clusters or exports them.
type condition struct {
	// name and number are those of its field in every request. The number must be free in each.
	name   string
	number int
	kind   kind
	// query is its field in index.Query. The position, datum and time have none: convert.situate reads them.
	query string
	// doc is for the protos and the OpenAPI document.
	doc string
	// flag is the command line's: its kong tags beside the name, which is the field's with dashes and no unit.
	flag string
}

// kind is how a value is typed in a proto and as a flag. fromFlag makes the one from the other.
type kind struct{ proto, flag, fromFlag string }

var (
	boolean        = kind{"bool", "bool", "%s"}
	integer        = kind{"int32", "int32", "%s"}
	text           = kind{"string", "string", "%s"}
	shape          = kind{"string", "textOrFile", "string(%s)"}
	degrees        = kind{"optional double", "*float64", "%s"}
	metres         = kind{"double", "units.Metres", "float64(%s)"}
	optionalMetres = kind{"optional double", "*units.Metres", "(*float64)(%s)"}
	categories     = kind{"repeated string", "[]string", "convert.Categories(%s)"}
	timestamp      = kind{"google.protobuf.Timestamp", "time.Time", "convert.Timestamp(%s)"}
)

// conditions is the one declaration of them all, in the order of a command's help.
var conditions = []condition{
	{name: "lat", number: 1, kind: degrees,
		doc:  "Degrees north. If it is absent, the route's start or the area's centre stands in.",
		flag: `placeholder:"DEGREES" help:"Latitude. With an area, its centre or the route's start stands in."`},
	{name: "lon", number: 2, kind: degrees,
		doc:  "Degrees east.",
		flag: `placeholder:"DEGREES" help:"Longitude."`},
	{name: "datum", number: 10, kind: text,
		doc:  "Of the positions in the request and the response: wgs84 (the default), gcj02 or bd09.",
		flag: `placeholder:"NAME" help:"Of the position, the areas and the results: wgs84 (default), gcj02 or bd09."`},
	{name: "q", number: 16, kind: text, query: "Text",
		doc:  "What someone typed, in at most 256 characters: a name, a brand or a kind of place, perhaps near another. The last word may be unfinished.",
		flag: `short:"q" placeholder:"TEXT" help:"What someone typed: a name, a brand, a kind of place, or 'coffee near Yu Garden'."`},
	{name: "literal", number: 32, kind: boolean, query: "Literal",
		doc:  "Match q against names and categories only, word for word.",
		flag: `help:"Match -q word for word, without understanding it."`},
	{name: "category", number: 4, kind: categories, query: "Categories",
		doc:  "Up to 64 categories, any of which will do. None means all.",
		flag: `sep:"none" placeholder:"NAME" help:"One category, or several with commas. Default: all."`},
	{name: "radius_m", number: 6, kind: optionalMetres, query: "RadiusM",
		doc:  "The greatest distance in metres, inclusive. Absent means no limit.",
		flag: `placeholder:"DISTANCE" help:"Greatest distance, as in 500m or 2km."`},
	{name: "min_distance_m", number: 7, kind: metres, query: "MinDistanceM",
		doc:  "The least distance in metres, inclusive.",
		flag: `placeholder:"DISTANCE" help:"Least distance."`},
	{name: "bbox", number: 17, kind: text, query: "BBox",
		doc:  "Only within this box: west,south,east,north. A west beyond the east crosses the antimeridian.",
		flag: `placeholder:"W,S,E,N" help:"Only within this box."`},
	{name: "polygon", number: 18, kind: shape, query: "Polygon",
		doc:  "Only within these polygons, as GeoJSON or WKT. Edges are straight in degrees, and count as inside.",
		flag: `placeholder:"TEXT|@FILE" help:"Only within this polygon, as GeoJSON or WKT."`},
	{name: "route", number: 19, kind: shape, query: "Route",
		doc:  "Only along this line: an encoded polyline, lon,lat;lon,lat, or lines as GeoJSON or WKT.",
		flag: `placeholder:"TEXT|@FILE" help:"Only along this line: an encoded polyline, lon,lat;lon,lat, GeoJSON or WKT."`},
	{name: "route_buffer_m", number: 20, kind: optionalMetres, query: "RouteBufferM",
		doc:  "How many metres off the route, inclusive: 500 by default.",
		flag: `placeholder:"DISTANCE" help:"How far off the route. Default: 500m."`},
	{name: "route_precision", number: 31, kind: integer, query: "RoutePrecision",
		doc:  "The decimals of an encoded polyline: 5 by default, and 6 from Valhalla or with polyline6.",
		flag: `placeholder:"N" help:"The decimals of an encoded polyline. Default: 5."`},
	{name: "covering", number: 45, kind: boolean, query: "Covering",
		doc:  "Only what has an area or a reach_m that covers the position, however far off it lies.",
		flag: `help:"Only what has an area or a reach that covers the position."`},
	{name: "filter", number: 8, kind: text, query: "Filter",
		doc:  "A condition, applied before k, as in `price < 300 AND tags:wifi`.",
		flag: `placeholder:"EXPR" help:"A condition, as in 'price < 300 AND tags:wifi'."`},
	{name: "open_now", number: 21, kind: boolean, query: "OpenNow",
		doc:  "Only what is open at the query's time, by its attribute opening_hours.",
		flag: `help:"Only what is open at --time, by its opening_hours."`},
	{name: "check_in", number: 22, kind: text, query: "CheckIn",
		doc:  "Only what has one room type on sale on every night from this date, such as 2027-02-01. A resource's price is then the stay's mean for a night.",
		flag: `placeholder:"DATE" help:"Only what is on sale on every night from this date, as in 2027-02-01."`},
	{name: "check_out", number: 23, kind: text, query: "CheckOut",
		doc:  "The date of leaving, whose own night is not part of the stay. Up to 90 days after check_in.",
		flag: `placeholder:"DATE" help:"The date of leaving."`},
	{name: "units", number: 24, kind: integer, query: "Units",
		doc:  "How many units each of those nights must have left. The default is 1.",
		flag: `placeholder:"N" help:"How many units each night must have left. Default: 1."`},
	{name: "guests", number: 40, kind: integer, query: "Guests",
		doc:  "With dates: how many guests each unit must hold.",
		flag: `placeholder:"N" help:"How many guests each unit must hold."`},
	{name: "time", number: 11, kind: timestamp,
		doc:  "The query's clock. Absent means now.",
		flag: `placeholder:"RFC3339" help:"The query's clock. Default: now."`},
}
