package service_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"lbs/api"
	"lbs/api/client"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestJoiningAndPartingByHand(t *testing.T) {
	s := modeltest.Memory(t)
	here := grid.MustPoint(30, 120)
	modeltest.Import(t, s,
		resource.Resource{ID: "a:1", Name: "Lotus Inn", Position: here}, resource.Resource{ID: "b:1", Name: "Lotus Inn", Position: here},
		resource.Resource{ID: "b:2", Name: "Harbour View", Position: here}, resource.Resource{ID: "b:far", Position: here.Move(0, 6000)})
	server := apitest.Start(t, s, apitest.Guarded(t))
	const join, part, settings, list = "POST /v1/resources:join", "POST /v1/resources:part", "POST /v1/resources:settings", "GET /v1/joins"
	for _, step := range []struct {
		key, route, body string
		status           int
		want             string
	}{
		{apitest.AdminKey, join, `{"ids":["a:1","b:2"]}`, http.StatusBadRequest, "--join-sources"},
		{apitest.AdminKey, settings, `{"join_sources":{"names":["b","b"]}}`, http.StatusBadRequest, "twice"},
		{apitest.AdminKey, settings, `{"join_sources":{"names":["b:"]}}`, http.StatusBadRequest, "colon"},
		{apitest.AdminKey, settings, `{"join_sources":{"names":["b"," a"]}}`, http.StatusOK, `"join_sources":{"names":["b","a"]}`},
		{apitest.AdminKey, "POST /v1/refresh", `{}`, http.StatusOK, `{"source":"b","records":3,"joined":1}`},
		{apitest.AdminKey, list, "", http.StatusOK, `"ids":["b:1","a:1"],"score":0.9`},
		{apitest.AdminKey, join, `{"ids":["a:1","b:2"]}`, http.StatusOK, `"joins":[{"ids":["b:2","a:1"],"score":1}]`},
		{apitest.AdminKey, part, `{"ids":["a:1","b:2"]}`, http.StatusOK, `"ids":["b:1","a:1"]`},
		{apitest.AdminKey, join, `{"ids":["a:1"]}`, http.StatusBadRequest, "two different"},
		{apitest.AdminKey, part, `{"ids":["a:1","a:1"]}`, http.StatusBadRequest, "two different"},
		{apitest.AdminKey, join, `{"ids":["a:1","b:9"]}`, http.StatusNotFound, "b:9"},
		{apitest.AdminKey, join, `{"ids":["a:1","b:far"]}`, http.StatusBadRequest, "6000 m apart"},
		{apitest.AdminKey, settings, `{"private_categories":{"names":["staff"]}}`, http.StatusOK, "staff"},
		{apitest.AdminKey, "POST /v1/resources:upsert", `{"resources":[{"id":"b:3","category":"Staff","lat":30,"lon":120}]}`, http.StatusOK, ""},
		{apitest.AdminKey, join, `{"ids":["a:1","b:3"]}`, http.StatusBadRequest, "private category"},
		{apitest.AdminKey, list + "?page_token=x", "", http.StatusBadRequest, "page_token"},
		{apitest.WriterKey, join, `{"ids":["a:1","b:2"]}`, http.StatusForbidden, ""},
		{apitest.WriterKey, part, `{"ids":["a:1","b:1"]}`, http.StatusForbidden, ""},
		{apitest.WriterKey, list, "", http.StatusForbidden, ""},
	} {
		status, reply := server.Do(t, step.route, step.body, apitest.Caller{Key: step.key}.Headers()...)
		if status != step.status || !strings.Contains(reply, step.want) {
			t.Fatalf("%s %s gave %d %s; want %d with %s", step.route, step.body, status, reply, step.status, step.want)
		}
	}
}

func TestJoinsComeOnceOverPages(t *testing.T) {
	s := modeltest.Memory(t)
	_, err := modeltest.Open(t, s, index.Options{}).UpdateSettings(t.Context(), index.Settings{JoinSources: []string{"a", "b"}})
	modeltest.Must(t, err)
	// A crowd fills more than a page, and the rest lie in more tiles than a page reads.
	const crowd, places = 1200, 3000
	var rows []resource.Resource
	for i := range 2 * places {
		at := grid.MustPoint(30, 120).Move(float64(i/2), 700*float64(max(0, i/2-crowd)))
		rows = append(rows, resource.Resource{ID: fmt.Sprint([]string{"a:", "b:"}[i%2], i/2), Name: fmt.Sprint("Inn ", 10000+i/2), Position: at})
	}
	modeltest.Import(t, s, rows...)
	listed := map[string]bool{}
	err = client.EachJoin(t.Context(), apitest.Start(t, s, api.Config{}).Dial(t), func(join *lbsv1.Join) error {
		if listed[join.Ids[0]] {
			return fmt.Errorf("%v comes twice", join.Ids)
		}
		listed[join.Ids[0]] = true
		return nil
	})
	if err != nil || len(listed) != places {
		t.Errorf("%d of %d places were listed: %v", len(listed), places, err)
	}
}
