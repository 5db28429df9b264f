package httpjson

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"lbs/api/lbsv1"
)

// Whatever is read must be a request that a gRPC client could have sent.
func FuzzRequests(f *testing.F) {
	f.Add("lat=31.2&lon=121.4&sort=best&category=a,b&time=2027-01-01T00:00:00Z&route=1,2;3,4")
	f.Add(`{"resources": [{"id": 17, "lat": 1, "attributes": {"stars": 4, "pool": true}, "tags": [1, "a"]}]}`)
	f.Add("200m")
	f.Add(`{"resources": [{"id": "17"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		check := func(request proto.Message, err error) {
			if err != nil {
				return
			}
			encoded, err := proto.Marshal(request)
			sent := request.ProtoReflect().New().Interface()
			if err != nil || proto.Unmarshal(encoded, sent) != nil || !proto.Equal(sent, request) {
				t.Errorf("%v is sent as %v (%v)", request, sent, err)
			}
		}
		nearby, lenient, strict := new(lbsv1.NearbyRequest), new(lbsv1.UpsertResourcesRequest), new(lbsv1.UpsertResourcesRequest)
		check(nearby, ParseQuery(text, nearby))
		check(lenient, ParseBody([]byte(text), lenient))
		if protojson.Unmarshal([]byte(text), strict) == nil && !proto.Equal(lenient, strict) {
			t.Errorf("strict JSON is read as %v, not %v", lenient, strict)
		}
		if timeout, err := ParseTimeout("1" + text); err == nil && timeout <= 0 {
			t.Errorf("the timeout is %v", timeout)
		}
	})
}
