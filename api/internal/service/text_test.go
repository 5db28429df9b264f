package service_test

import (
	"testing"

	"lbs/api"
	"lbs/api/lbsv1"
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
