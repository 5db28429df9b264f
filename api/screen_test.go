package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestEveryKindOfQueryTakesTheSameConditions(t *testing.T) {
	onlyForLists := strings.Fields("k sort user_id id_kind page_token explain exclude_visited order_by group_by group_limit fields similar_to max_visited lang highlight promote promote_slots why")
	nearby := new(lbsv1.NearbyRequest).ProtoReflect().Descriptor().Fields()
	for _, request := range []proto.Message{new(lbsv1.CountRequest), new(lbsv1.ClustersRequest)} {
		other := request.ProtoReflect().Descriptor()
		for i := range nearby.Len() {
			want := nearby.Get(i)
			got := other.Fields().ByNumber(want.Number())
			if got == nil && slices.Contains(onlyForLists, string(want.Name())) {
				continue
			}
			describe := func(f protoreflect.FieldDescriptor) string {
				return fmt.Sprint(f.Name(), f.Kind(), f.IsList(), f.HasPresence())
			}
			if got == nil || describe(got) != describe(want) {
				t.Errorf("%s lacks NearbyRequest's %s as field %d", other.Name(), want.Name(), want.Number())
			}
		}
	}
}

// street serves five hotels that stand 1.1 km apart from west to east, each cheaper than the last.
func street(t *testing.T) *apitest.Server {
	s := modeltest.Memory(t)
	var hotels []resource.Resource
	for i, brand := range []string{"Ibis", "IBIS", "Hilton", "", "ibis"} {
		hotels = append(hotels, resource.Resource{
			ID: fmt.Sprint("h", i), Name: "Hotel", Category: "hotel", Position: grid.MustPoint(1, 1+float64(i)/100), Price: new(float64(500 - 100*i)),
			Attributes: map[string]string{"brand": brand, "commission": fmt.Sprint("secret", i%2)},
		})
	}
	modeltest.Import(t, s, hotels...)
	return apitest.Start(t, s, apitest.Guarded(t))
}

func ask(t *testing.T, server *apitest.Server, key, route, body string) string {
	t.Helper()
	status, reply := server.Do(t, route, body, apitest.Caller{Key: key}.Headers()...)
	if status != http.StatusOK {
		t.Fatalf("%s: %d %s", route, status, reply)
	}
	return reply
}

func listOf(t *testing.T, reply string) (ids string, response *lbsv1.NearbyResponse) {
	t.Helper()
	response = new(lbsv1.NearbyResponse)
	modeltest.Must(t, protojson.Unmarshal([]byte(reply), response))
	for _, result := range response.Results {
		ids += result.Resource.Id
	}
	return ids, response
}

func TestTheWholeScreenOverJSON(t *testing.T) {
	server := street(t)
	get := func(route string) string { return ask(t, server, apitest.AppKey, "GET /v1/"+route, "") }
	for query, want := range map[string]string{
		"bbox=1.005,0,1.031,2":                                                              "h2h1h3",
		"bbox=0,0,2,2&order_by=price&k=2":                                                   "h4h3",
		"lat=1&lon=1&group_by=attributes.brand":                                             "h0h2h3",
		"lat=1&lon=1&group_by=attributes.brand&group_limit=2&sort=BEST":                     "h0h1h2h3",
		"lat=1&lon=1&filter=" + url.QueryEscape(`id IN ("h4", "h1")`):                       "h1h4",
		"sort=along_route&route=" + url.QueryEscape("LINESTRING(1.031 1.001, 1.009 1.001)"): "h3h2h1",
	} {
		if got, _ := listOf(t, get("nearby?"+query)); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	_, response := listOf(t, ask(t, server, apitest.AppKey, "POST /v1/nearby", `{"route": "LINESTRING(1 1.001, 1.01 1.001)", "sort": "ALONG_ROUTE", "fields": ["id,attributes.brand"]}`))
	last := response.Results[1]
	if int(last.GetAlongRouteM()) != 1111 || int(last.GetOffRouteM()) != 111 || !proto.Equal(last.Resource, &lbsv1.Resource{Id: "h1", Attributes: map[string]string{"brand": "IBIS"}}) {
		t.Errorf("along the route: %v", last)
	}
	for route, want := range map[string]string{
		"count?by=attributes.brand,price:300&max_values=1": `{"total":5,"facets":[` +
			`{"field":"attributes.brand","values":[{"value":"ibis","count":3}],"more":true},` +
			`{"field":"price","values":[{"value":"..300","count":2,"max":300},{"value":"300..","count":3,"min":300}],"more":false}],"stale":false}`,
		"count?lat=1&lon=1&radius_m=1200": `{"total":2,"facets":[],"stale":false}`,
	} {
		if got := get(route); !sameJSON(t, got, want) {
			t.Errorf("%s: got %s", route, got)
		}
	}
	var clusters lbsv1.ClustersResponse
	modeltest.Must(t, protojson.Unmarshal([]byte(get("clusters?bbox=0,0,2,2&zoom=10")), &clusters))
	if c := clusters.Clusters; len(c) != 2 || c[0].Count != 2 || c[1].Count != 3 || c[1].Resource != nil || fmt.Sprintf("%.5f", c[1].Lon) != "1.03000" {
		t.Errorf("clusters: %v", c)
	}
}

func sameJSON(t *testing.T, a, b string) bool {
	var first, second any
	modeltest.Must(t, json.Unmarshal([]byte(a), &first))
	modeltest.Must(t, json.Unmarshal([]byte(b), &second))
	return fmt.Sprint(first) == fmt.Sprint(second)
}

func TestQueriesWithNoMeaningNameTheirMend(t *testing.T) {
	server := street(t)
	for route, want := range map[string]string{
		"nearby?k=1":                                         "lat: is required",
		"nearby?bbox=0,2,2,0":                                "bbox: its south",
		"nearby?route=_p~iF~ps%7CU_ulL":                      "route: is a damaged polyline",
		"nearby?lat=1&lon=1&route_buffer_m=5":                "route_buffer_m: needs a route",
		"nearby?lat=1&lon=1&sort=ALONG_ROUTE":                "sort: ALONG_ROUTE needs a route",
		"nearby?lat=1&lon=1&order_by=price":                  "order_by: needs an area",
		"nearby?bbox=0,0,2,2&order_by=price&sort=BEST":       "order_by: is an order of its own",
		"nearby?bbox=0,0,2,2&order_by=price,rating":          "order_by: \\\"price,rating\\\" is more than one",
		"nearby?bbox=0,0,2,2&order_by=tags":                  "order_by: tags is a list",
		"nearby?lat=1&lon=1&group_by=brand":                  "attributes.brand",
		"nearby?lat=1&lon=1&group_limit=2":                   "group_limit: needs group_by",
		"nearby?lat=1&lon=1&fields=title":                    "fields: a resource has no field",
		"nearby?lat=1&lon=1&filter=distance_m%3C5":           "radius_m",
		"count?radius_m=5":                                   "lat: is required",
		"count?by=price:300:100":                             "by: the edges",
		"count?by=name:3":                                    "by: name is not a number",
		"clusters?bbox=0,0,2,2":                              "zoom: is required",
		"clusters?zoom=25":                                   "zoom: 25 is outside",
		"clusters?zoom=3&polygon=POLYGON((0+0,1+0,1+1,0+1))": "polygon: ring 1 is open",
	} {
		status, reply := server.Do(t, "GET /v1/"+route, "", apitest.Caller{Key: apitest.AppKey}.Headers()...)
		if status != http.StatusBadRequest || !strings.Contains(reply, want) {
			t.Errorf("%s: %d %s, want %s", route, status, reply, want)
		}
	}
}

func TestPrivateAttributesAreHiddenEverywhere(t *testing.T) {
	server := street(t)
	ask(t, server, apitest.AdminKey, "POST /v1/resources:settings", `{"search_attributes": {"names": ["commission"]}}`)
	ask(t, server, apitest.AdminKey, "POST /v1/refresh", "{}")
	ask(t, server, apitest.AdminKey, "POST /v1/resources:settings", `{"private_attributes": {"names": ["commission"]}}`)
	for _, key := range []string{apitest.AppKey, apitest.WriterKey, apitest.BackendKey} {
		trusted := key == apitest.BackendKey
		for _, call := range [][2]string{
			{"GET /v1/nearby?lat=1&lon=1"}, {"GET /v1/nearby?lat=1&lon=1&sort=PERSONAL"}, {"GET /v1/nearby?lat=1&lon=1&fields=attributes.commission"},
			{"GET /v1/resources:get?id=h1"}, {"GET /v1/count?by=attributes.commission"}, {"GET /v1/clusters?zoom=18"},
		} {
			if reply := ask(t, server, key, call[0], call[1]); strings.Contains(reply, "secret") != trusted {
				t.Errorf("%s with %s: %s", call[0], key, reply)
			}
		}
		for query, want := range map[string][2]string{
			"filter=attributes.commission=secret1":         {"", "h1h3"},
			"filter=NOT+attributes:commission":             {"h0h1h2h3h4", ""},
			"radius_m=9000&order_by=attributes.commission": {"h0h1h2h3h4", "h0h2h4h1h3"},
			"group_by=attributes.commission":               {"h0h1h2h3h4", "h0h1"},
			"q=secr":                                       {"", "h0h1h2h3h4"},
		} {
			got, _ := listOf(t, ask(t, server, key, "GET /v1/nearby?lat=1&lon=1&"+query, ""))
			if !trusted && got != want[0] || trusted && got != want[1] {
				t.Errorf("%s with %s: %s", query, key, got)
			}
		}
		_, page := listOf(t, ask(t, server, key, "GET /v1/nearby?bbox=0,0,2,2&k=1&order_by=attributes.commission", ""))
		if token, _ := base64.RawURLEncoding.DecodeString(page.NextPageToken); strings.Contains(string(token), "secret") != trusted {
			t.Errorf("the page token of %s is %q", key, token)
		}
		stream, err := lbsv1.NewTrackingClient(server.Dial(t)).Track(apitest.Caller{Key: key}.Context(t.Context()))
		modeltest.Must(t, err)
		modeltest.Must(t, stream.Send(&lbsv1.TrackRequest{Query: &lbsv1.NearbyRequest{Bbox: "0,0,2,2"}}))
		update, err := stream.Recv()
		if err != nil || update.Lat != 1 || strings.Contains(update.String(), "secret") != trusted {
			t.Errorf("Track with %s: %v, %v", key, update, err)
		}
	}
}
