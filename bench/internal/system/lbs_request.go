package system

import (
	"fmt"

	"github.com/paulmach/orb/encoding/wkt"
	"github.com/twpayne/go-polyline"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
	"lbs/bench/internal/workload"
	"lbs/index/resource"
)

// Request returns the message that asks for a list.
func Request(q *workload.Query) *lbsv1.NearbyRequest {
	request := &lbsv1.NearbyRequest{Lat: new(q.Position.Lat()), Lon: new(q.Position.Lon()), K: int32(q.K), UserId: q.User, Q: q.Text}
	// The peers and the scan take text word for word.
	request.Literal = q.Text != ""
	request.Covering = q.Covering
	if q.Category != "" {
		request.Category = []string{q.Category}
	}
	if q.Filter != nil {
		request.Filter = q.Filter.Text
	}
	if q.RadiusM > 0 {
		request.RadiusM = new(q.RadiusM)
	}
	if box := q.Box; box != nil {
		request.Bbox = fmt.Sprintf("%v,%v,%v,%v", box.West, box.South, box.East, box.North)
	}
	if q.Polygon != nil {
		request.Polygon = wkt.MarshalString(q.Polygon.Orb())
	}
	if q.Route != nil {
		coordinates := make([][]float64, len(q.Route.Points))
		for i, p := range q.Route.Points {
			coordinates[i] = []float64{p.Lat(), p.Lon()}
		}
		request.Route = string(polyline.EncodeCoords(coordinates))
		request.RouteBufferM = new(float64(workload.RouteBufferM))
	}
	if !q.OpenAt.IsZero() {
		request.OpenNow = true
		request.Time = timestamppb.New(q.OpenAt)
	}
	if q.Nights > 0 {
		request.CheckIn = q.CheckIn.String()
		request.CheckOut = (q.CheckIn + resource.Date(q.Nights)).String()
	}
	switch q.Order {
	case workload.ByQuality:
		request.Sort = lbsv1.Sort_BEST
	case workload.ByTaste:
		request.Sort = lbsv1.Sort_PERSONAL
	case workload.ByPrice:
		request.OrderBy = "price"
	case workload.AlongRoute:
		request.Sort = lbsv1.Sort_ALONG_ROUTE
	}
	return request
}

// withConditions gives a request for counts or clusters a query's conditions, which have the same names there as for a list.
func withConditions(request proto.Message, q *workload.Query) proto.Message {
	target := request.ProtoReflect()
	for field, value := range Request(q).ProtoReflect().Range {
		if same := target.Descriptor().Fields().ByName(field.Name()); same != nil {
			target.Set(same, value)
		}
	}
	return request
}
