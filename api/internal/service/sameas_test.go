package service_test

import (
	"net/http"
	"strings"
	"testing"

	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestEveryAnswerNamesTheOtherRecordsOfAPlace(t *testing.T) {
	db := modeltest.Memory(t)
	ix := modeltest.Open(t, db, index.Options{})
	_, err := ix.UpdateSettings(t.Context(), index.Settings{JoinSources: []string{"a", "b"}})
	modeltest.Must(t, err)
	modeltest.Import(t, db,
		resource.Resource{ID: "a:1", Name: "Peony Pavilion Inn", Category: "hotel", Position: grid.MustPoint(31, 121)},
		resource.Resource{ID: "b:1", Name: "Peony Pavilion Inn", Category: "hotel", Position: grid.MustPoint(31.0001, 121)})
	server := apitest.Start(t, db, apitest.Guarded(t))
	app := apitest.Caller{Key: apitest.AppKey}
	expect := func(want string) {
		t.Helper()
		for _, route := range []string{
			"nearby?lat=31&lon=121", "nearby?lat=30&lon=121&datum=gcj02&fields=id,same_as", "clusters?zoom=3",
			"suggest?q=peony&lat=31&lon=121", "resources:get?id=a:1",
		} {
			status, reply := server.Do(t, "GET /v1/"+route, "", app.Headers()...)
			if status != http.StatusOK || strings.Count(reply, `"a:1"`) != 1 || strings.Count(reply, "b:1") != strings.Count(want, "b:1") || !strings.Contains(reply, want) {
				t.Errorf("%s: %d %s, want %s", route, status, reply, want)
			}
		}
	}
	expect(`"same_as":["b:1"]`)

	response, err := lbsv1.NewSearchClient(server.Dial(t)).Nearby(app.Context(t.Context()), &lbsv1.NearbyRequest{Lat: new(31.0), Lon: new(121.0)})
	modeltest.Must(t, err)
	if stored := response.Results[0].Resource.ProtoReflect().GetUnknown(); len(stored) > 0 {
		t.Errorf("the answer has the stored links %q", stored)
	}
}
