package api_test

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestAreasOverJSON(t *testing.T) {
	server := serveAt(t, fivePoints)
	const (
		zone     = `{"type":"Polygon","coordinates":[[[121.4,31.2],[121.5,31.2],[121.5,31.3],[121.4,31.3],[121.4,31.2]]]}`
		covering = "GET /v1/nearby?lat=31.201&lon=121.499&covering=true"
		ok       = http.StatusOK
	)
	sentBack := regexp.QuoteMeta(strconv.Quote(zone))
	expectReply(t, server, "POST /v1/resources:upsert",
		`{"datum":"gcj02","resources":[{"id":"zone","area":`+strconv.Quote(zone)+`},{"id":"bike","lat":31.21,"lon":121.5,"reach_m":2000}]}`, ok, "zone")
	expectReply(t, server, "GET /v1/resources:get?id=zone&datum=gcj02", "", ok, `(?s)"lat": ?31\.2[45].*`+sentBack)
	if found := expectReply(t, server, covering+"&datum=gcj02", "", ok, `(?s)^.*"bike".*"zone".*$`); strings.Contains(found[0], "Polygon") {
		t.Errorf("a list has an area that it did not ask for: %s", found[0])
	}
	expectReply(t, server, covering+"&datum=gcj02&fields=id,area", "", ok, sentBack)
	// In WGS-84 those coordinates are some 500 m further south-east.
	expectReply(t, server, "GET /v1/count?lat=31.201&lon=121.499&covering=true", "", ok, `"total": ?1\b`)

	expectReply(t, server, "POST /v1/resources:update", `{"update_mask":"price","resources":[{"id":"zone","price":5}]}`, ok, "zone")
	expectReply(t, server, "GET /v1/resources:get?id=zone&datum=gcj02", "", ok, sentBack)
	expectReply(t, server, "POST /v1/resources:update", `{"update_mask":"area,reach_m","resources":[{"id":"zone"},{"id":"bike"}]}`, ok, "zone")
	expectReply(t, server, "GET /v1/count?lat=31.25&lon=121.45&covering=true", "", ok, `"total": ?0\b`)

	const refused = http.StatusBadRequest
	expectReply(t, server, "GET /v1/count?covering=true", "", refused, "lat: is required with covering")
	expectReply(t, server, "POST /v1/resources:upsert", `{"resources":[{"area":"POINT(1 2)"}]}`, refused, `resources\[0\].area: has no area`)
	expectReply(t, server, "POST /v1/resources:upsert", `{"resources":[{"lat":1,"lon":1,"reach_m":-1}]}`, refused, `reach_m: -1 is outside`)
}
