package service_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api"
	"lbs/api/analytics/experiment"
	"lbs/api/client"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

// logged is a server that logs its queries, with the places p0 to p4 ever farther from where they ask.
type logged struct {
	t *testing.T
	*apitest.Server
	conn grpc.ClientConnInterface
}

func startLogged(t *testing.T, config api.Config, experimentJSON string) logged {
	db := modeltest.Memory(t)
	var places []resource.Resource
	for i := range 5 {
		places = append(places, resource.Resource{ID: fmt.Sprint("p", i), Position: grid.MustPoint(1, 2+float64(i)/1000)})
	}
	modeltest.Import(t, db, places...)
	config.Streams.LogQueries = true
	if experimentJSON != "" {
		var err error
		config.Streams.Experiment, err = experiment.Parse([]byte(experimentJSON))
		modeltest.Must(t, err)
	}
	server := apitest.Start(t, db, config)
	return logged{t, server, server.Conn()}
}

func (l logged) ask(request *lbsv1.NearbyRequest) *lbsv1.NearbyResponse {
	l.t.Helper()
	request.Lat, request.Lon = new(1.0), new(2.0)
	response, err := lbsv1.NewSearchClient(l.conn).Nearby(l.t.Context(), request)
	modeltest.Must(l.t, err)
	return response
}

func (l logged) follow(answer *lbsv1.NearbyResponse, user, kind, place string, amount float64) {
	l.t.Helper()
	e := &lbsv1.Event{Time: timestamppb.Now(), UserId: user, Type: kind, ResourceId: place, RequestId: answer.RequestId, Amount: &amount}
	_, err := lbsv1.NewPeopleClient(l.conn).RecordEvents(l.t.Context(), &lbsv1.RecordEventsRequest{Events: []*lbsv1.Event{e, e}})
	modeltest.Must(l.t, err)
}

func (l logged) report() *lbsv1.GetReportResponse {
	l.t.Helper()
	report, err := lbsv1.NewReportsClient(l.conn).GetReport(l.t.Context(), &lbsv1.GetReportRequest{By: []string{"variant"}})
	modeltest.Must(l.t, err)
	return report
}

func TestOnlyWhatARequestShowedCountsForIt(t *testing.T) {
	l := startLogged(t, api.Config{}, "")
	var answers []*lbsv1.NearbyResponse
	for _, user := range []string{"ann", "ann", "bob", ""} {
		answers = append(answers, l.ask(&lbsv1.NearbyRequest{K: 3, UserId: user}))
	}
	l.follow(answers[0], "ann", "click", "p4", 0)
	l.follow(answers[0], "ann", "order", "p4", 1000)
	l.follow(answers[1], "ann", "click", "p2", 0)
	l.follow(answers[1], "ann", "order", "p2", 70)
	l.follow(answers[2], "bob", "click", "p1", 0)
	l.follow(answers[2], "bob", "order", "p1", 500)
	l.follow(answers[2], "bob", "cancel", "p1", 500)
	// The second report reads the first's stored counts.
	for range 2 {
		row := l.report().Rows[0]
		if got := fmt.Sprint(row.Requests, row.People, row.ClickThrough.Count, row.Conversion.Count, row.Revenue, row.MeanClickRank); got != "4 2 2 1 70 2.5" {
			t.Errorf("requests, people, clicks, orders, revenue and rank: %s", got)
		}
	}
}

func TestNoVariantBreaksARequestAndTheReportGivesItsLift(t *testing.T) {
	l := startLogged(t, api.Config{}, `{"name": "e", "variants": [{"name": "quality", "sort": "best"}, {"name": "control"}, {"name": "route", "sort": "along_route"}]}`)
	for i := range 300 {
		user := fmt.Sprint(i)
		l.ask(&lbsv1.NearbyRequest{UserId: user, Sort: lbsv1.Sort_PERSONAL, ExcludeVisited: true})
		if answer := l.ask(&lbsv1.NearbyRequest{UserId: user}); answer.Variant == "quality" || i%2 == 0 {
			l.follow(answer, user, "click", "p0", 0)
		}
	}
	report := l.report()
	if len(report.Variants) != 3 || len(report.Warnings) > 0 {
		t.Fatalf("got %v", report)
	}
	for _, c := range report.Variants {
		wantLift := map[string]float64{"quality": 1, "route": 0}[c.Figures.Variant]
		lift := c.ClickThroughLift
		switch {
		case c.Figures.Requests != 2*c.Figures.People:
			t.Errorf("some requests are missing: %v", c)
		case c.Figures.Variant == "control" && lift == nil:
		case c.Control != "control" || lift.GetLow() > wantLift || lift.GetHigh() < wantLift || (lift.GetLow() > 0) != (wantLift > 0):
			t.Errorf("got %v, want a lift of %v", c, wantLift)
		}
	}
}

func TestErasureBlanksAGuestsLoggedQueries(t *testing.T) {
	l := startLogged(t, apitest.Guarded(t), "")
	phone, admin := apitest.Caller{Key: apitest.AppKey}.Headers(), apitest.Caller{Key: apitest.AdminKey}.Headers()
	mustGet := func(route, body, want string, headers []string) {
		t.Helper()
		if status, reply := l.Do(t, route, body, headers...); status != http.StatusOK || !strings.Contains(reply, want) {
			t.Fatalf("%s: %d %s, want %q", route, status, reply, want)
		}
	}
	const asGuest = "GET /v1/nearby?lat=1&lon=2&k=1&sort=PERSONAL&id_kind=device&user_id="
	visit := fmt.Sprintf(`{"events": [{"time": %q, "device_id": "d1", "resource_id": "p4"}]}`, time.Now().Format(time.RFC3339))
	mustGet("POST /v1/events", visit, "", phone)
	mustGet(asGuest+"d1", "", "you have been here before", phone)
	mustGet(asGuest+"d2", "", "best nearby", phone)
	mustGet("POST /v1/people:erase", `{"user_id": "d1", "id_kind": "device"}`, "", admin)

	stream, err := lbsv1.NewReportsClient(l.conn).ExportQueries(t.Context(), new(lbsv1.ExportQueriesRequest))
	modeltest.Must(t, err)
	var exported strings.Builder
	modeltest.Must(t, client.Each(stream, func(part *lbsv1.ExportQueriesResponse) (err error) {
		for _, q := range part.Queries {
			_, err = io.WriteString(&exported, fmt.Sprintln(q.Erased, q.Cell != "", q.Results))
		}
		return err
	}))
	if got := exported.String(); got != "true false []\nfalse true [p0]\n" {
		t.Errorf("erased, has a cell, and results:\n%s", got)
	}
	mustGet(asGuest+"d1", "", "best nearby", phone)
}

func TestTwoExperimentsCannotShareAVariantInTheLog(t *testing.T) {
	db := modeltest.Memory(t)
	configOf := func(name, variant string) api.Config {
		e, err := experiment.Parse(fmt.Appendf(nil, `{"name": %q, "variants": [{"name": %q}]}`, name, variant))
		modeltest.Must(t, err)
		return api.Config{Streams: api.StreamsConfig{LogQueries: true, Experiment: e}}
	}
	// It answers nothing, so its name is free again.
	apitest.Start(t, db, configOf("winter", "control")).Stop()
	for range 2 {
		server := apitest.Start(t, db, configOf("spring", "control"))
		logged{t, server, server.Conn()}.ask(&lbsv1.NearbyRequest{UserId: "ann"})
		server.Stop()
	}
	if _, err := api.New(t.Context(), db, configOf("summer", "control")); err == nil || !strings.Contains(err.Error(), `"spring"`) {
		t.Fatalf("a name that is in the log: %v", err)
	}
	apitest.Start(t, db, configOf("summer", "as before"))
}
