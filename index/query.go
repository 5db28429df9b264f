package index

import (
	"time"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/index/event"
)

// Sort is an order of results. Ties in Nearest and Best go by id.
type Sort int

// The sorts.
const (
	Nearest Sort = iota
	// Best blends quality with distance.
	Best
	// Personal ranks by what the query's user is likely to choose, and is Best for a stranger.
	Personal
	// AlongRoute is the order in which a traveller on the query's route meets them.
	AlongRoute
)

// Limits on a query.
const (
	DefaultK      = 10
	MaxK          = 1000
	MaxCategories = 64

	DefaultRouteBufferM = 500
	MaxRouteBufferM     = 100_000
)

// Query asks what is near a position. Only the position, or an area, is required.
type Query struct {
	Position grid.Point // WGS-84
	// Unplaced means that there is no Position. The route's start, or else the area's centre, stands in.
	Unplaced bool
	K        int
	Sort     Sort
	// Categories are alternatives. None means all.
	Categories []string
	// RadiusM is nil for no limit. It and MinDistanceM are both inclusive.
	RadiusM      *float64
	MinDistanceM float64
	// Filter is applied before K, as in `price < 300 AND tags:wifi`.
	Filter string
	// BBox is "west,south,east,north". Polygon is GeoJSON or WKT, and Route is either, or
	// "lon,lat;lon,lat", or an encoded polyline. All three are in Datum, and a result lies in each that is given.
	BBox, Polygon, Route string
	Datum                datum.Datum
	// RouteBufferM is how far off the route a result may be. Nil is DefaultRouteBufferM.
	RouteBufferM *float64
	// RoutePrecision is the decimals of an encoded polyline. Zero is 5.
	RoutePrecision int32
	// Covering admits only what has an area or a reach that covers Position.
	Covering bool
	// WithArea gives each result's Resource its Area, which is otherwise left out.
	WithArea bool
	// OpenNow admits only what is open at Time, by its attribute opening_hours.
	OpenNow bool
	// CheckIn and CheckOut are dates such as "2027-02-01". A result has Units, by default 1, of one
	// room type on every night before CheckOut. Its price, in filters and orders too, is then the stay's mean.
	CheckIn, CheckOut string
	Units             int32
	// Guests is how many each unit must hold.
	Guests int32
	// OrderBy takes the place of Sort, as in "price" or "rating desc". It needs an area or a radius.
	OrderBy string
	// At most GroupLimit results, by default 1, share a value of the field GroupBy.
	GroupBy    string
	GroupLimit int
	// Promote is a filter. The first results that also pass it take PromoteSlots,
	// counted from 1, on the first page, and come on no other. The default slot is 1.
	Promote      string
	PromoteSlots []int
	// Why is the id of a resource, and asks for Answer.Why.
	Why string
	// HidePrivate answers as if no resource had the settings' private attributes, and their private categories had no resources.
	HidePrivate bool
	// Text is what someone typed in a search box. It is understood, as
	// docs/search-box.md says, unless Literal asks for its words alone.
	Text    string
	Literal bool
	// Highlight asks for each result's Matches.
	Highlight bool
	// User is who asks a Personal query, by any of their ids.
	User event.ID
	// ExcludeVisited leaves out of a Personal answer the places that the user has visited or ordered from.
	ExcludeVisited bool
	// MaxVisited, if set, is the most results on a page of a Personal answer that may be such places.
	MaxVisited *int
	// DistanceWeight, if set, replaces the store's setting for a Personal answer. It is
	// from 0 to 10. At 1, distance matters as much as the logs show that it does.
	DistanceWeight *float64
	// SimilarTo asks for places like the resource with this id, most alike first.
	SimilarTo string
	// DefaultWeights ranks a Personal answer without the fitted model, to compare the two.
	DefaultWeights bool
	// Time is the clock for expiry, opening hours and personal habits. Zero means now.
	Time time.Time
	// PageToken is from the answer to the same query, whose K may differ.
	PageToken string
	// Explain asks for Answer.Tiles and Answer.Read.
	Explain bool
}
