package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/geometry"
	"lbs/index/resource"
	"lbs/internal/layout/category"
	"lbs/refresh/exchange/input/internal/spelling"
)

var reportedFields = []field{fieldResourceID, fieldID, fieldLat, fieldLon, fieldPosition, fieldTime, fieldDate, fieldAccuracy, fieldTTL}

var positions = &kind[resource.Position]{
	fields: reportedFields, build: buildPosition,
	lacks: func(l *layout, _ *Options) string {
		switch {
		case !l.has(l.owner()):
			return "nothing says whose position it is: name a column with Options.Map id=COLUMN"
		case !slices.ContainsFunc(positionFields, l.has):
			return "there is no position: name its columns with Options.Map lat=COLUMN Options.Map lon=COLUMN"
		}
		return ""
	},
}

// Positions reads those of resources that move, each of them valid.
func Positions(paths []string, options Options) *Reader[resource.Position] {
	return &Reader[resource.Position]{kind: positions, paths: paths, options: options}
}

// NewPositionMapper returns a Mapper whose positions are valid.
func NewPositionMapper(options Options) (*Mapper[resource.Position], error) {
	return newMapper(positions, options)
}

func buildPosition(r *row) (p resource.Position, err error) {
	id, idErr := r.id(r.layout.owner())
	point, placed, pointErr := r.position()
	accuracy, accuracyErr := r.strictNumber(fieldAccuracy)
	seconds, ttlErr := r.strictNumber(fieldTTL)
	if err := cmp.Or(idErr, pointErr, accuracyErr, ttlErr); err != nil {
		return p, err
	}
	if !placed {
		return p, resource.Invalid("lat", "is required")
	}
	p = resource.Position{ID: SourceID(r.options.Source, id), Point: point, AccuracyM: *cmp.Or(accuracy, new(0.0))}
	if p.TTL, err = resource.TTLOf(*cmp.Or(seconds, new(0.0))); err != nil {
		return p, err
	}
	if !spelling.IsNothing(r.text(fieldTime)) || !spelling.IsNothing(r.text(fieldDate)) {
		p.Time, err = r.eventTime()
	}
	return p, cmp.Or(err, p.Validate(time.Now()))
}

// position returns the record's position in WGS-84, and whether it has one.
func (r *row) position() (p grid.Point, ok bool, err error) {
	switch {
	case !spelling.IsNothing(r.text(fieldPosition)):
		p, err = r.positionInOneColumn()
	case !spelling.IsNothing(r.text(fieldLat)) || !spelling.IsNothing(r.text(fieldLon)):
		p, err = r.positionInTwoColumns()
	default:
		return p, false, nil
	}
	if err != nil {
		return p, false, err
	}
	return r.options.Datum.ToWGS84(p), true, nil
}

func (r *row) positionInTwoColumns() (grid.Point, error) {
	lat, err := r.coordinate(fieldLat, spelling.Latitude)
	if err != nil {
		return grid.Point{}, err
	}
	lon, err := r.coordinate(fieldLon, spelling.Longitude)
	if err != nil {
		return grid.Point{}, err
	}
	p, err := newPoint(lat, lon)
	if err != nil && math.Abs(lat) <= 180 && math.Abs(lon) <= 90 {
		err = fmt.Errorf("%w If so, give Options.Map lat=%s Options.Map lon=%s", err, r.column(fieldLon), r.column(fieldLat))
	}
	return p, err
}

func (r *row) coordinate(f field, want spelling.Axis) (float64, error) {
	value := r.value(f)
	degrees, axis, ok := spelling.Angle(value.Text)
	switch {
	case value.Text == "":
		return 0, r.invalid(f, "is empty: fill it in")
	case !ok:
		return 0, r.invalid(f, "%.60q is not a number of degrees", value.Text)
	case axis != spelling.EitherAxis && axis != want:
		return 0, r.invalid(f, "%.60q is on the other axis; are lat and lon swapped?", value.Text)
	}
	r.noteDecimalMark(value.Text)
	return degrees, nil
}

// noteDecimalMark learns from a coordinate, for columns that never show their own mark.
func (r *row) noteDecimalMark(coordinate string) {
	switch c := &r.conventions[fieldLat]; {
	case c.given:
	case strings.Contains(coordinate, "."):
		c.possible &= 1 << spelling.DecimalPoint
	case strings.Contains(coordinate, ","):
		c.possible &= 1 << spelling.DecimalComma
	}
}

func (r *row) positionInOneColumn() (grid.Point, error) {
	text := strings.TrimSpace(r.text(fieldPosition))
	centre, err := geometry.CentreOfText(text)
	if err == nil {
		return newPoint(centre.Lat(), centre.Lon())
	}
	if !errors.Is(err, geometry.ErrUnknownForm) {
		return grid.Point{}, r.invalid(fieldPosition, "%v", err)
	}
	heading := r.headingOrder()
	if address, pair := cutAddress(text); address != "" {
		text = pair
		if !r.conventions[fieldPosition].given {
			heading = latFirst
		}
	}
	left, right, isPair := spelling.Pair(text)
	first, firstAxis, firstOK := spelling.Angle(left)
	second, secondAxis, secondOK := spelling.Angle(right)
	if !isPair || !firstOK || !secondOK || firstAxis != spelling.EitherAxis && firstAxis == secondAxis {
		return grid.Point{}, r.invalid(fieldPosition, "%.60q is neither a pair of coordinates nor a WKT point, line or polygon: "+
			"mend it, or leave the column out with Options.Map position=", text)
	}
	r.noteDecimalMark(left)
	switch {
	case firstAxis == spelling.Latitude || secondAxis == spelling.Longitude:
		return newPoint(first, second)
	case firstAxis == spelling.Longitude || secondAxis == spelling.Latitude, heading == lonFirst:
		return newPoint(second, first)
	case heading == latFirst:
		return newPoint(first, second)
	}
	var readings spelling.Readings[grid.Point]
	if math.Abs(first) <= 90 && math.Abs(second) <= 180 {
		readings.Add(latFirst, grid.MustPoint(first, second))
	}
	if math.Abs(second) <= 90 && math.Abs(first) <= 180 {
		readings.Add(lonFirst, grid.MustPoint(second, first))
	}
	if readings.Possible == 0 {
		return newPoint(first, second)
	}
	return choose(r, fieldPosition, text, &readings)
}

// pairAfterAddress is how Socrata's portals write a place: 12 Elm St (37.41, -122.05).
var pairAfterAddress = regexp.MustCompile(`(?s)^(.*\S)\s+(\(-?\d+\.\d+, *-?\d+\.\d+\))$`)

// cutAddress returns no address unless text is one, followed by a latitude and a longitude.
func cutAddress(text string) (address, pair string) {
	if !strings.HasSuffix(text, ")") {
		return "", ""
	}
	if parts := pairAfterAddress.FindStringSubmatch(text); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}

// headingOrder returns the order that a heading such as lat_lng states, or -1.
func (r *row) headingOrder() int {
	if r.conventions[fieldPosition].given {
		return -1
	}
	heading := strings.ToLower(r.column(fieldPosition))
	lat, lon := strings.Index(heading, "lat"), max(strings.Index(heading, "lon"), strings.Index(heading, "lng"))
	switch {
	case fold(heading) == "geopoint2d": // Opendatasoft's portals
		return latFirst
	case lat < 0 || lon < 0:
		return -1
	case lat < lon:
		return latFirst
	}
	return lonFirst
}

var (
	shiftedHeading   = regexp.MustCompile(`(?i)gcj|bd.?09|^bd_|baidu|amap|gaode|火星|百度|高德|腾讯`)
	unshiftedHeading = regexp.MustCompile(`(?i)wgs|4326|cgcs`)
	vendorHeadings   = newWords("typecode adname street_id allCommentNum") // Amap's, Baidu's and Meituan's
)

func (l *layout) positionMatches(heading *regexp.Regexp) bool {
	return slices.ContainsFunc(positionFields, func(f field) bool { return l.has(f) && heading.MatchString(l.names[l.columns[f]]) })
}

func (r *row) checkDatumByHeadings() {
	l := r.layout
	ofVendor := func(name string) bool { return vendorHeadings.has(fold(name)) }
	if l.mayBeShifted && (l.positionMatches(shiftedHeading) || slices.ContainsFunc(l.names, ofVendor)) {
		r.warnOfDatum()
	}
}

// checkDatumByCategory knows China's maps, whatever the headings, by their paths of categories.
func (r *row) checkDatumByCategory(res *resource.Resource) {
	first, _ := utf8.DecodeRuneInString(res.Category)
	if r.layout.mayBeShifted && unicode.Is(unicode.Han, first) && category.IsPath(res.Category) && datum.GCJ02.FromWGS84(res.Position) != res.Position {
		r.warnOfDatum()
	}
}

func (r *row) warnOfDatum() {
	r.layout.mayBeShifted = false // once is enough
	r.report.warnOnce("the positions look like a Chinese map's, some 500 m off WGS-84: give Options.Datum gcj02 (GCJ-02: Amap, Tencent, Meituan) or bd09 (Baidu)")
}

func newPoint(lat, lon float64) (grid.Point, error) {
	if math.Abs(lat) > 1000 && math.Abs(lon) > 1000 {
		return grid.Point{}, fmt.Errorf("position: %.10g, %.10g looks like projected metres, not degrees: "+
			"export the file again as longitude and latitude (WGS-84, EPSG:4326)", lon, lat)
	}
	return grid.NewPoint(lat, lon)
}
