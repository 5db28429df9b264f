package service_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func courier(id string) resource.Resource {
	return resource.Resource{ID: id, Name: "Zebedee", Category: "Staff > Courier", Position: grid.MustPoint(1.001, 1)}
}

func TestMoveNamesWhatItDoesNotTake(t *testing.T) {
	a := newAgency(t, courier("c1"))
	reply := a.ask(apitest.WriterKey, "POST /v1/resources:move", `{"ttl_s": 60, "positions": [
		{"id": "c1", "lat": 91, "lon": 2}, {"id": "c9", "lat": 2, "lon": 2}, {"id": "c9", "lat": 2, "lon": 2},
		{"id": "c1", "lat": 3, "lon": 3, "time": "2200-01-01T00:00:00Z"}, {"id": "c1", "lon": 2},
		{"id": "c1", "lat": 2, "lon": 2, "accuracy_m": 12}, {"id": "c1", "lat": 4, "lon": 4, "time": "2020-01-01T00:00:00Z"}]}`)
	for _, want := range []string{`"missing":["c9"]`, `"id":"c1","reason":"lat: 91`, `"index":3,"id":"c1","reason":"time: 2200`, `"index":4,"id":"c1","reason":"lat: is required`} {
		if !strings.Contains(reply, want) || strings.Count(reply, "reason") != 3 {
			t.Errorf("%s lacks %s, or refuses more", reply, want)
		}
	}
	for _, order := range []string{"", "&sort=PERSONAL", "&q=zebedee"} {
		if reply := a.ask(apitest.AppKey, "GET /v1/nearby?lat=2&lon=2&radius_m=1"+order, ""); !strings.Contains(reply, `"expires_at"`) {
			t.Errorf("%q did not find it with its TTL: %s", order, reply)
		}
	}
	for _, body := range []string{`{"ttl_s": -1}`, `{"datum": "mars"}`, `{"positions": [` + strings.Repeat(`{},`, 1000) + `{}]}`} {
		if code, reply := a.Do(t, "POST /v1/resources:move", body, apitest.Caller{Key: apitest.WriterKey}.Headers()...); code != http.StatusBadRequest {
			t.Errorf("%.30s gave %d %s", body, code, reply)
		}
	}
}

func TestAStreamOfMovesIsAnsweredInOrder(t *testing.T) {
	a := newAgency(t, courier("c1"))
	stream, err := lbsv1.NewMovingClient(a.Dial(t)).StreamMoves(apitest.Caller{Key: apitest.WriterKey}.Context(t.Context()))
	modeltest.Must(t, err)
	unknown := []string{"x", "y", "z"}
	for i, id := range unknown {
		lat := new(float64(10 + i))
		modeltest.Must(t, stream.Send(&lbsv1.MoveResourcesRequest{Positions: []*lbsv1.Position{{Id: id, Lat: lat, Lon: lat}, {Id: "c1", Lat: lat, Lon: lat}}}))
	}
	modeltest.Must(t, stream.CloseSend())
	for _, id := range unknown {
		if response, err := stream.Recv(); err != nil || len(response.Missing) != 1 || response.Missing[0] != id {
			t.Fatalf("got %v, %v; want %s missing", response, err, id)
		}
	}
	if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
		t.Errorf("the stream ended with %v", err)
	}
	if reply := a.ask(apitest.AppKey, "GET /v1/resources:get?id=c1", ""); !strings.Contains(reply, `"lat":12,`) {
		t.Errorf("got %s", reply)
	}
}

// An app key cannot tell a server with private resources from one without them.
func TestPrivateCategoriesDoNotExistForAnAppKey(t *testing.T) {
	with, without := newAgency(t, hotel("h1", nil), courier("stored"), courier("moving")), newAgency(t, hotel("h1", nil))
	with.ask(apitest.WriterKey, "POST /v1/resources:move", `{"positions": [{"id": "moving", "lat": 1.002, "lon": 1}]}`)
	with.ask(apitest.WriterKey, "POST /v1/resources:upsert", `{"resources": [{"id": "live", "name": "Zebedee", "category": "courier", "lat": 1, "lon": 1}]}`)
	for _, a := range []agency{with, without} {
		a.ask(apitest.AdminKey, "POST /v1/resources:settings", `{"private_attributes": {}, "private_categories": {"names": ["COURIER"]}}`)
	}
	const here = "lat=1&lon=1"
	for _, route := range []string{
		"nearby?" + here, "nearby?explain=true&" + here, "nearby?category=staff&" + here, "nearby?category=courier&" + here, "nearby?q=zebedee&" + here,
		"nearby?q=inn+near+zebedee&" + here, "nearby?sort=PERSONAL&" + here, "nearby?filter=id%3Dmoving&" + here, "nearby?similar_to=moving", "nearby?similar_to=stored&" + here,
		"count", "count?by=category", "count?category=staff", "clusters?bbox=0,0,2,2&zoom=3", "suggest?q=zeb&" + here,
		"resources:get?id=moving", "resources:getCalendar?id=stored",
	} {
		ask := func(a agency, key string) string {
			_, reply := a.Do(t, "GET /v1/"+route, "", apitest.Caller{Key: key}.Headers()...)
			return requestID.ReplaceAllString(reply, "")
		}
		if got, want := ask(with, apitest.AppKey), ask(without, apitest.AppKey); got != want {
			t.Errorf("%s gives\n%s, and without couriers\n%s", route, got, want)
		}
		if got := ask(with, apitest.BackendKey); got == ask(without, apitest.BackendKey) {
			t.Errorf("%s hides them from a backend key too: %s", route, got)
		}
	}
}

func TestAWritersImportNamesNoPrivateResource(t *testing.T) {
	a := newAgency(t, courier("secret"), hotel("kept", nil), hotel("unlisted", nil))
	a.ask(apitest.AdminKey, "POST /v1/resources:settings", `{"private_categories": {"names": ["courier"]}}`)
	elsewhere := courier("secret")
	elsewhere.Position = grid.MustPoint(2, 2)
	for _, c := range []struct {
		key     string
		replace bool
		row     resource.Resource
		want    string
	}{
		{apitest.WriterKey, true, hotel("kept", nil), `2 removed ("unlisted")`},
		{apitest.WriterKey, false, elsewhere, "1 moved over 250 m"},
		{apitest.AdminKey, false, elsewhere, `1 moved over 250 m ("secret" by 157.1 km)`},
	} {
		report, err := a.importAs(c.key, &lbsv1.ImportOptions{DryRun: true, Replace: c.replace}, c.row)
		if err != nil || !strings.HasSuffix(report.GetWrecked(), c.want) {
			t.Errorf("%s got %q, %v; want %s", c.key, report.GetWrecked(), err, c.want)
		}
	}
}
