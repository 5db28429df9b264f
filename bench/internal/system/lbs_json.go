package system

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
)

// JSONOptions say how to reach a server's JSON port.
type JSONOptions struct {
	Address, Key string
	Connections  int
	Gzip         bool
}

// NewJSONLBS asks over HTTP/1.1.
func NewJSONLBS(o JSONOptions) *LBS {
	e := NewEndpoint(o.Address, o.Connections)
	e.header = http.Header{}
	if o.Key != "" {
		e.header.Set("Authorization", "Bearer "+o.Key)
	}
	name := "lbs JSON"
	if o.Gzip {
		name += " gzip"
		e.transport.DisableCompression = false
	}
	return &LBS{protocol: overJSON{e}, name: name, connections: o.Connections}
}

type overJSON struct{ *Endpoint }

var jsonRoutes = map[string]struct{ verb, path string }{
	lbsv1.Search_Nearby_FullMethodName:      {http.MethodGet, "/v1/nearby"},
	lbsv1.Search_BatchNearby_FullMethodName: {http.MethodPost, "/v1/nearby:batch"},
	lbsv1.Search_Count_FullMethodName:       {http.MethodGet, "/v1/count"},
	lbsv1.Search_Clusters_FullMethodName:    {http.MethodGet, "/v1/clusters"},

	lbsv1.Moving_MoveResources_FullMethodName: {http.MethodPost, "/v1/resources:move"},
	lbsv1.Fences_UpsertFences_FullMethodName:  {http.MethodPost, "/v1/fences:upsert"},
	lbsv1.Fences_DeleteFences_FullMethodName:  {http.MethodPost, "/v1/fences:delete"},
	lbsv1.Fences_ListCrossings_FullMethodName: {http.MethodGet, "/v1/crossings"},
}

func (j overJSON) invoke(ctx context.Context, method string, request, response proto.Message, keep bool) (err error) {
	route := jsonRoutes[method]
	var body []byte
	if route.verb == http.MethodGet {
		route.path += "?" + parameters(request).Encode()
	} else if body, err = (protojson.MarshalOptions{UseProtoNames: true}).Marshal(request); err != nil {
		return err
	}
	reply, err := j.send(ctx, route.verb, route.path, body, keep)
	if err != nil || !keep {
		return err
	}
	return protojson.Unmarshal(reply, response)
}

// parameters writes a flat request as those of a URL.
func parameters(request proto.Message) url.Values {
	values := url.Values{}
	for field, value := range request.ProtoReflect().Range {
		name := string(field.Name())
		switch {
		case field.IsList():
			for i := range value.List().Len() {
				values.Add(name, value.List().Get(i).String())
			}
		case field.Kind() == protoreflect.EnumKind:
			values.Set(name, string(field.Enum().Values().ByNumber(value.Enum()).Name()))
		case field.Kind() == protoreflect.MessageKind:
			values.Set(name, value.Message().Interface().(*timestamppb.Timestamp).AsTime().Format(time.RFC3339))
		default:
			values.Set(name, value.String())
		}
	}
	return values
}
