package service_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"lbs/api/client"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

// agency is a server of some hotels, whose commission is both searched and private.
type agency struct {
	*apitest.Server
	t *testing.T
}

func hotel(id string, attributes map[string]string) resource.Resource {
	return resource.Resource{ID: id, Name: "Inn", Category: "hotel", Position: grid.MustPoint(1, 1), Attributes: attributes}
}

func newAgency(t *testing.T, hotels ...resource.Resource) agency {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, hotels...)
	a := agency{apitest.Start(t, s, apitest.Guarded(t)), t}
	a.ask(apitest.AdminKey, "POST /v1/resources:settings", `{"search_attributes": {"names": ["commission"]}, "private_attributes": {"names": ["commission"]}}`)
	a.ask(apitest.AdminKey, "POST /v1/refresh", "{}")
	return a
}

var requestID = regexp.MustCompile(`"request_id":"[^"]*"`)

func (a agency) ask(key, route, body string) string {
	a.t.Helper()
	code, reply := a.Do(a.t, route, body, apitest.Caller{Key: key}.Headers()...)
	if code != http.StatusOK {
		a.t.Fatalf("%s: %d %s", route, code, reply)
	}
	return requestID.ReplaceAllString(reply, "")
}

func (a agency) importAs(key string, options *lbsv1.ImportOptions, r resource.Resource) (*lbsv1.RefreshResponse, error) {
	source := func(add func(refresh.Row) error) error { return add(refresh.Row{Resource: r}) }
	return client.Import(apitest.Caller{Key: key}.Context(a.t.Context()), a.Dial(a.t), source, options)
}

func (a agency) expectStored(after string, want map[string]string) {
	a.t.Helper()
	stored, err := client.BatchGet(a.t.Context(), a.Conn(), "h")
	modeltest.Must(a.t, err)
	if got := stored["h"].Attributes; !maps.Equal(got, want) {
		a.t.Errorf("after %s: %v, want %v", after, got, want)
	}
}

// Two catalogues differ only in what is private, so no answer to an app or a writer may tell them apart.
func TestNoAnswerDependsOnAPrivateAttribute(t *testing.T) {
	withSecret := func(secret string) agency {
		var hotels []resource.Resource
		for i := range 200 {
			h := hotel(fmt.Sprint(i), map[string]string{"commission": secret, "Commission": secret, "COMMISSION.rate": secret, "commissioner": "Lee"})
			h.Position = grid.MustPoint(1+float64(i)/100, 1)
			hotels = append(hotels, h)
		}
		return newAgency(t, hotels...)
	}
	one, other := withSecret("zebra"), withSecret("otter")
	const near = "GET /v1/nearby?lat=1&lon=1&k=2&explain=true"
	for _, call := range [][2]string{
		{near}, {near + "&q=zeb"}, {near + "&sort=PERSONAL"}, {near + "&similar_to=7"}, {near + "&filter=attributes.Commission=zebra"},
		{near + "&fields=attributes.COMMISSION.rate"}, {near + "&radius_m=9000&order_by=attributes.Commission"},
		{"POST /v1/nearby:batch", `{"queries": [{"lat": 1, "lon": 1, "q": "zeb", "explain": true}]}`},
		{"GET /v1/count?by=attributes.COMMISSION.rate"}, {"GET /v1/count?q=zebra"}, {"GET /v1/clusters?zoom=18&bbox=0,0,2,1.01"}, {"GET /v1/tiles/10/514/509.mvt?filter=id=0"},
		{"GET /v1/suggest?lat=1&lon=1&q=zeb"}, {"GET /v1/suggest?q=in"}, {near + "&q=hotels+near+zebra&highlight=true"}, {near + "&q=hotels+near+inn&lang=en"},
		{"GET /v1/resources:get?id=7"}, {"POST /v1/resources:batchGet", `{"ids": ["7"]}`},
	} {
		for _, key := range []string{apitest.AppKey, apitest.WriterKey} {
			if a, b := one.ask(key, call[0], call[1]), other.ask(key, call[0], call[1]); a != b {
				t.Errorf("%s with %s:\n%.600s\n%.600s", call[0], key, a, b)
			}
		}
	}
	if reply := one.ask(apitest.AppKey, near, ""); !strings.Contains(reply, "Lee") {
		t.Errorf("a name that only begins alike is hidden: %s", reply)
	}
	if reply := one.ask(apitest.BackendKey, near+"&q=zeb", ""); !strings.Contains(reply, `"COMMISSION.rate":"zebra"`) || strings.Contains(reply, `"examined":0`) {
		t.Errorf("a backend got %s", reply)
	}
}

func TestAWritersLiveWritesKeepWhatItCannotSee(t *testing.T) {
	a := newAgency(t, hotel("h", map[string]string{"commission": "12", "Commission.due": "May", "stars": "3"}))
	a.ask(apitest.WriterKey, "POST /v1/resources:upsert", `{"resources": [{"id": "h", "lat": 1, "lon": 1, "attributes": {"pool": "yes"}}]}`)
	a.expectStored("an upsert", map[string]string{"commission": "12", "Commission.due": "May", "pool": "yes"})
	a.ask(apitest.WriterKey, "POST /v1/resources:update", `{"resources": [{"id": "h", "attributes": {"commission": "15"}}], "update_mask": "attributes"}`)
	a.expectStored("an update of all attributes", map[string]string{"commission": "15", "Commission.due": "May"})
	a.ask(apitest.WriterKey, "POST /v1/resources:update", `{"resources": [{"id": "h"}], "update_mask": "attributes,attributes.commission"}`)
	a.expectStored("clearing one by its name", map[string]string{"Commission.due": "May"})
	a.ask(apitest.AdminKey, "POST /v1/resources:upsert", `{"resources": [{"id": "h", "lat": 1, "lon": 1}]}`)
	a.expectStored("an admin's upsert", nil)
}

func TestAWritersImportKeepsWhatItCannotSee(t *testing.T) {
	a := newAgency(t, hotel("h", map[string]string{"commission": "12", "stars": "3"}))
	row := hotel("h", map[string]string{"pool": "yes"})
	_, err := a.importAs(apitest.WriterKey, nil, row)
	modeltest.Must(t, err)
	a.expectStored("a writer's import", map[string]string{"commission": "12", "pool": "yes"})
	_, err = a.importAs(apitest.AdminKey, nil, row)
	modeltest.Must(t, err)
	a.expectStored("an admin's", row.Attributes)
}

func TestAWritersImportCannotConfirmAGuess(t *testing.T) {
	for _, merge := range []bool{true, false} {
		var (
			reports [2][]*lbsv1.RefreshResponse
			read    [2]string // with its etag
		)
		for i, secret := range []string{"12", "15"} {
			a := newAgency(t, hotel("h", map[string]string{"commission": secret}))
			// The second import would show whether the first made a generation.
			for _, row := range []resource.Resource{hotel("h", map[string]string{"commission": "12"}), hotel("new", nil)} {
				report, err := a.importAs(apitest.WriterKey, &lbsv1.ImportOptions{Merge: merge}, row)
				modeltest.Must(t, err)
				reports[i] = append(reports[i], report)
			}
			read[i] = a.ask(apitest.WriterKey, "GET /v1/resources:get?id=h", "")
		}
		if read[0] != read[1] {
			t.Errorf("merge %v: after a right guess %s, after a wrong one %s", merge, read[0], read[1])
		}
		for i := range reports[0] {
			if right, wrong := reports[0][i], reports[1][i]; !proto.Equal(right, wrong) {
				t.Errorf("merge %v, import %d: after a right guess %v, after a wrong one %v", merge, i, right, wrong)
			}
		}
	}
}

func TestOnlyAnAdminsImportChangesTheRanking(t *testing.T) {
	a := newAgency(t, hotel("h", nil))
	for _, c := range []struct {
		key     string
		refresh *lbsv1.RefreshRequest
		want    codes.Code
	}{
		{apitest.WriterKey, &lbsv1.RefreshRequest{ScaleM: 9000}, codes.PermissionDenied},
		{apitest.WriterKey, &lbsv1.RefreshRequest{RatingMax: 10}, codes.PermissionDenied},
		{apitest.WriterKey, &lbsv1.RefreshRequest{Full: true}, codes.PermissionDenied},
		{apitest.AdminKey, &lbsv1.RefreshRequest{RatingMax: 10}, codes.OK},
		// It is the store's by now.
		{apitest.WriterKey, &lbsv1.RefreshRequest{RatingMax: 10}, codes.OK},
	} {
		if _, err := a.importAs(c.key, &lbsv1.ImportOptions{Refresh: c.refresh}, hotel("h", nil)); status.Code(err) != c.want {
			t.Errorf("%s with %v: %v", c.key, c.refresh, err)
		}
	}
}

func TestRefusedSettingsChangeNothing(t *testing.T) {
	const route = "POST /v1/resources:settings"
	a := newAgency(t, hotel("h", nil))
	before := a.ask(apitest.AdminKey, route, "{}")
	for _, body := range []string{
		`{"synonyms": "inn,hotel", "private_attributes": {}, "holidays": {"days": [{"place": "??"}]}}`,
		`{"synonyms": "inn,hotel", "join_sources": {"names": ["a:b"]}}`,
		`{"synonyms": "inn", "private_attributes": {}}`,
	} {
		code, _ := a.Do(t, route, body, apitest.Caller{Key: apitest.AdminKey}.Headers()...)
		if after := a.ask(apitest.AdminKey, route, "{}"); code != http.StatusBadRequest || after != before {
			t.Fatalf("%s: %d, and then %s", body, code, after)
		}
	}
}
