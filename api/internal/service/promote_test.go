package service_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
)

func TestAReportTellsPromotedResultsApart(t *testing.T) {
	l := startLogged(t, api.Config{}, "")
	promoting := func() *lbsv1.NearbyResponse {
		return l.ask(&lbsv1.NearbyRequest{K: 3, Promote: "id = p4", PromoteSlots: []int32{2}})
	}
	l.follow(promoting(), "ann", "click", "p4", 0)
	l.follow(promoting(), "ann", "order", "p4", 70)
	l.follow(promoting(), "bob", "click", "p1", 0)
	l.follow(l.ask(&lbsv1.NearbyRequest{}), "bob", "order", "p4", 500)
	// The second report reads the first's stored counts.
	for range 2 {
		row := l.report().Rows[0]
		p := row.Promoted
		if got := fmt.Sprint(row.ClickThrough.Count, row.Revenue, p.Requests, p.Clicked, p.Converted, p.Revenue); got != "2 570 3 1 1 70" {
			t.Errorf("clicks and revenue, and then promoted requests, clicks, orders and revenue: %s", got)
		}
	}
}

func TestPromoteAndWhyOverJSON(t *testing.T) {
	l := startLogged(t, apitest.Guarded(t), "")
	const near = "GET /v1/nearby?lat=1&lon=2&k=3&"
	for _, c := range []struct {
		key, route, body string
		status           int
		want             string
		times            int
	}{
		{apitest.AdminKey, "POST /v1/resources:upsert", `{"resources": [{"id": "ad", "lat": 1, "lon": 3, "attributes": {"commission": "9"}}]}`, http.StatusOK, "{", 1},
		{apitest.AdminKey, "POST /v1/resources:settings", `{"private_attributes": {"names": ["commission"]}}`, http.StatusOK, "commission", 1},
		{apitest.BackendKey, near + "promote=attributes.commission>5", "", http.StatusOK, `"promoted":true`, 1},
		{apitest.AppKey, near + "promote=attributes.commission>5", "", http.StatusOK, `"promoted":true`, 0},
		{apitest.AppKey, near + "promote=id>p2&promote_slots=1,3&fields=id", "", http.StatusOK, `"promoted":true`, 2},
		{apitest.AppKey, near + "promote=id>p2&promote_slots=0", "", http.StatusBadRequest, "promote_slots: 0 is outside", 1},
		{apitest.AppKey, near + "promote_slots=1", "", http.StatusBadRequest, "promote_slots: needs promote", 1},
		{apitest.AppKey, near + "promote=price<", "", http.StatusBadRequest, "promote: ", 1},
		{apitest.BackendKey, near + "why=p4", "", http.StatusOK, `"rank":5`, 1},
		{apitest.BackendKey, near + "why=p4&radius_m=5", "", http.StatusOK, `"failed":["radius_m"]`, 1},
		{apitest.AppKey, near + "why=p4", "", http.StatusForbidden, "backend key", 1},
		{apitest.WriterKey, "POST /v1/nearby:batch", `{"queries": [{"lat": 1, "lon": 2, "why": "p4"}]}`, http.StatusOK, "backend key", 1},
	} {
		status, reply := l.Do(t, c.route, c.body, apitest.Caller{Key: c.key}.Headers()...)
		if status != c.status || strings.Count(reply, c.want) != c.times {
			t.Errorf("%s with %s: %d %s, want %q %d times", c.route, c.key, status, reply, c.want, c.times)
		}
	}
}
