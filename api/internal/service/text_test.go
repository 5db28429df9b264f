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
