package service_test

import (
	"net/http"
	"strings"
	"testing"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestWhatIsTypedIsLoggedOnlyOnRequest(t *testing.T) {
	for logTyped, want := range map[bool]string{false: "", true: "星巴克 ne"} {
		l := startLogged(t, api.Config{Streams: api.StreamsConfig{LogTyped: logTyped}}, "")
		if answer := l.ask(&lbsv1.NearbyRequest{Q: "星巴克 ne"}); len(answer.Results) != 0 {
			t.Errorf("places with no name were found: %v", answer.Results)
		}
		stream, err := lbsv1.NewReportsClient(l.conn).ExportQueries(t.Context(), &lbsv1.ExportQueriesRequest{})
		modeltest.Must(t, err)
		part, err := stream.Recv()
		modeltest.Must(t, err)
		if len(part.Queries) != 1 || part.Queries[0].Q != want {
			t.Errorf("with LogTyped %t the log has %v", logTyped, part.Queries)
		}
	}
}

func TestEmptySearchesAreReportedAboveThePrivacyFloor(t *testing.T) {
	l := startLogged(t, api.Config{Streams: api.StreamsConfig{LogTyped: true}}, "")
	for typed, users := range map[string][]string{
		"Qzvx!": {"a", "b"}, "qzvx": {"c", ""}, "wjkp": {"a", "b", "c"}, "17 Home Row": {"a", "a", "a", "b", "", "", ""}, "near me": {"a", "b", "c"},
	} {
		for _, user := range users {
			l.ask(&lbsv1.NearbyRequest{Q: typed, UserId: user})
		}
	}
	report, err := lbsv1.NewReportsClient(l.conn).GetReport(t.Context(), &lbsv1.GetReportRequest{EmptySearches: true})
	modeltest.Must(t, err)
	if got := report.EmptySearches; len(got) != 2 || got[0].Q != "qzvx" || got[0].Requests != 4 || got[1].Q != "wjkp" {
		t.Errorf("the report has %v", got)
	}
}

func TestTheSearchBoxOverJSON(t *testing.T) {
	a := newAgency(t, resource.Resource{
		ID: "g", Name: "豫园", Category: "attraction", Position: grid.MustPoint(1, 1), Attributes: map[string]string{"name:en": "Yu Garden"},
	}, hotel("h", nil))
	for _, c := range [][2]string{
		{"nearby?lat=1&lon=1&q=豫园", `"display_name":"Yu Garden"`},
		{"nearby?lat=1&lon=1&q=豫园&lang=zh", `"display_name":"豫园"`},
		{"nearby?lat=1&lon=1&q=豫园&highlight=true", `"matches":[{"field":"name","start":0,"end":2}]`},
		{"nearby?q=hotels+near+yu+garden&fields=id", `"kinds":["lodging","hotel"]`},
		{"count?q=hotels+near+yu+garden", `"name":"豫园"`},
		{"clusters?zoom=3&q=cheap+hotels", `"ignored":["cheap"]`},
		{"suggest?lat=1&lon=1&q=yu+g", `{"text":"Yu Garden","kind":"PLACE","resource":{`},
	} {
		code, reply := a.Do(t, "GET /v1/"+c[0], "", append(apitest.Caller{Key: apitest.AppKey}.Headers(), "Accept-Language", "fr;q=0.9, en;q=0.8")...)
		if code != http.StatusOK || !strings.Contains(reply, c[1]) {
			t.Errorf("%s: %d %s", c[0], code, reply)
		}
	}
}
