package service_test

import (
	"net/http"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/internal/testkit/modeltest"
)

func TestUpdateChangesOnlyWhatItNames(t *testing.T) {
	server := apitest.Start(t, modeltest.Memory(t), apitest.Guarded(t))
	post := func(t *testing.T, key, route, body string, want int) string {
		t.Helper()
		status, reply := server.Do(t, "POST /v1/resources:"+route, body, apitest.Caller{Key: key}.Headers()...)
		if status != want {
			t.Fatalf("%s gave %d %s; want %d", body, status, reply, want)
		}
		return reply
	}
	const (
		place = `"id":"h","lat":1,"lon":2,"available":false,`
		whole = place + `"price":5,"tags":["Wifi","pool"],"attributes":{"a":"1","b,c":"2"}`
	)
	for name, c := range map[string]struct {
		request, want string
		status        int
	}{
		"a price":    {`[{"id":"h","price":9,"name":"ignored"}],"update_mask":"price"`, strings.Replace(whole, "5", "9", 1), http.StatusOK},
		"clearing":   {`[{"id":"h"}],"update_mask":"price, tags,attributes.a"`, place + `"attributes":{"b,c":"2"}`, http.StatusOK},
		"camel case": {`[{"id":"h","ratingCount":3}],"updateMask":"ratingCount"`, whole + `,"rating_count":3`, http.StatusOK},
		"a quoted attribute": {
			`[{"id":"h","attributes":{"b,c":"3","a":"ignored"}}],"update_mask":"attributes.` + "`b,c`" + `"`, strings.Replace(whole, `"2"`, `"3"`, 1), http.StatusOK,
		},
		"tags":   {`[{"id":"h"}],"add_tags":["POOL","spa","spa"],"remove_tags":["wifi"]`, strings.Replace(whole, `"Wifi","pool"`, `"pool","spa"`, 1), http.StatusOK},
		"a move": {`[{"id":"h","lat":3,"lon":2}],"update_mask":"lat,lon"`, strings.Replace(whole, `"lat":1`, `"lat":3`, 1), http.StatusOK},

		"no mask":            {`[{"id":"h","price":9}]`, whole, http.StatusBadRequest},
		"an unknown field":   {`[{"id":"h"}],"update_mask":"price,popularity"`, whole, http.StatusBadRequest},
		"half a position":    {`[{"id":"h","lat":3}],"update_mask":"lat"`, whole, http.StatusBadRequest},
		"no availability":    {`[{"id":"h"}],"update_mask":"available"`, whole, http.StatusBadRequest},
		"a negative price":   {`[{"id":"h","price":-1}],"update_mask":"price"`, whole, http.StatusBadRequest},
		"a tag both ways":    {`[{"id":"h"}],"add_tags":["a"],"remove_tags":["A"]`, whole, http.StatusBadRequest},
		"one unknown of two": {`[{"id":"h","price":9},{"id":"x","price":9}],"update_mask":"price"`, whole, http.StatusNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			post(t, apitest.WriterKey, "upsert", `{"resources":[{`+whole+`}]}`, http.StatusOK)
			post(t, apitest.WriterKey, "update", `{"resources":`+c.request+`}`, c.status)
			var got, want lbsv1.BatchGetResourcesResponse
			reply := post(t, apitest.AppKey, "batchGet", `{"ids":["x","h","h"]}`, http.StatusOK)
			modeltest.Must(t, protojson.Unmarshal([]byte(reply), &got))
			modeltest.Must(t, protojson.Unmarshal([]byte(`{"resources":[{`+c.want+`}],"missing":["x"]}`), &want))
			want.Resources[0].Etag = got.Resources[0].Etag
			if !proto.Equal(&got, &want) {
				t.Errorf("got %s\nwant %s", reply, c.want)
			}
		})
	}

	t.Run("a batch get hides private attributes from an app", func(t *testing.T) {
		post(t, apitest.WriterKey, "upsert", `{"resources":[{"id":"h","lat":1,"lon":2,"attributes":{"margin":"7"}}]}`, http.StatusOK)
		post(t, apitest.AdminKey, "settings", `{"private_attributes":{"names":["margin"]}}`, http.StatusOK)
		for key, shown := range map[string]bool{apitest.AppKey: false, apitest.BackendKey: true} {
			if reply := post(t, key, "batchGet", `{"ids":["h"]}`, http.StatusOK); strings.Contains(reply, "margin") != shown {
				t.Errorf("%s got %s", key, reply)
			}
		}
	})
}
