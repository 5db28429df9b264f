package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"lbs/internal/testkit/modeltest"
)

func TestNightsSurviveKillingTheServer(t *testing.T) {
	dir := t.TempDir()
	first, second, leaving := modeltest.FirstNight, modeltest.FirstNight+1, modeltest.FirstNight+2
	server := start(t, "serve", "--store", dir)
	stay := fmt.Sprintf("lat=31&lon=121&check_in=%v&check_out=%v", first, leaving)
	night := func(id string, date fmt.Stringer, fields string) string {
		return fmt.Sprintf(`{"id": %q, "date": "%v", %s}`, id, date, fields)
	}
	nights := func(each ...string) string { return `{"nights": [` + strings.Join(each, ",") + `]}` }
	for _, step := range []struct {
		path, body string
		status     int
		want       string // a regular expression
	}{
		{"resources:upsert", `{"resources": [{"id": "a", "lat": 31, "lon": 121, "price": 1}, {"id": "b", "lat": 31.001, "lon": 121, "price": 900}]}`, 200, `"b"`},
		{"resources:setCalendar", nights(night("a", first, `"price": 300, "units": 2`), night("a", second, `"price": 340.5, "units": 2`)), 200, `{}`},
		{"refresh", "{}", 200, `"published":true`},
		{"resources:setCalendar", nights(night("b", first, `"price": 100`), night("b", second, `"price": 120`)), 200, `{}`},
		{"nearby?" + stay + "&radius_m=500&order_by=price", "", 200, `"price":110,.*"stay_price":220.*"price":320.25,.*"stay_price":640.5`},
		{"count?" + stay + "&units=2", "", 200, `"total":1`},
		{"count?" + stay + "&filter=price%3C200", "", 200, `"total":1`},
		{"resources:setCalendar", nights(night("a", second, `"units": 0`)), 200, `{}`},
		{"resources:getCalendar?id=a", "", 200, `"price":300,"units":2.*"price":340.5,"units":0`},
		{"resources:setCalendar", nights(night("b", first, `"units": 0`), night("c", first, `"units": 1`)), 404, `no such resource`},
		{"resources:setCalendar", nights(night("b", first, `"price": -1`)), 400, `nights\[0\].price`},
		{"resources:setCalendar", `{"nights": [{"id": "b", "date": "tomorrow", "units": 1}]}`, 400, `nights\[0\].date`},
		{"resources:getCalendar?id=c", "", http.StatusNotFound, `no such resource`},
	} {
		if status, body := call(t, server.http+"/v1/"+step.path, step.body); status != step.status || !regexp.MustCompile(step.want).MatchString(body) {
			t.Errorf("%s %s: got %d %s\nwant %d %s", step.path, step.body, status, body, step.status, step.want)
		}
	}
	server.kill()

	near := lbs(t, "near", "--store", dir, "--lat=31", "--lon=121", "--check-in", first.String(), "--check-out", leaving.String())
	if strings.Count(near, "for the stay") != 1 || !strings.Contains(near, "220 for the stay") {
		t.Errorf("got\n%s", near)
	}
	want := fmt.Sprintf("\ufeffid,date,price,units,room,max_guests,min_nights\na,%v,300,2,,,\na,%v,340.5,0,,,\nb,%[1]v,100,1,,,\nb,%[2]v,120,1,,,\n", first, second)
	if got := lbs(t, "export", "calendar", "--store", dir, "--output=csv"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := lbs(t, "export", "calendar", "--store", dir, "b"); strings.Count(got, `"id":"b"`) != 2 || strings.Contains(got, `"a"`) {
		t.Errorf("got\n%s", got)
	}
}
