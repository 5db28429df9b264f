//go:build integration

package mappage_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api"
	"lbs/api/internal/apitest"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

const markup = `<img src=x onerror=document.title=1>`

// The town is far from where the page first looks.
var town = grid.MustPoint(55.68, 12.57)

const atTown = "/#at=55.68,12.57"

// newTown has four places in a row to the east. Alice keeps going to the farthest.
func newTown(t *testing.T, config api.Config, more ...resource.Resource) *apitest.Server {
	s := modeltest.Memory(t)
	place := func(id, name, category string, metres, rating, price float64, hours string) resource.Resource {
		return resource.Resource{
			ID: id, Name: name, Category: category, Position: town.Move(90, metres), Rating: &rating, RatingCount: 500, Price: &price,
			Tags: []string{"wifi", name}, Attributes: map[string]string{"opening_hours": hours, "owner": name},
		}
	}
	modeltest.Import(t, s, append(more,
		place("poor", markup, markup, 100, 1, 35, "off"), place("good", "湖畔咖啡", "cafe", 300, 5, 30, "24/7"),
		place("fair", "Corner", "cafe", 450, 4, 20, "off"), place("hers", "Gallery", "museum", 900, 3.5, 40, "24/7"),
	)...)
	server := apitest.Start(t, s, config)
	var visits []*lbsv1.Event
	for day := range 12 {
		visits = append(visits, &lbsv1.Event{UserId: "alice", ResourceId: "hers", Time: timestamppb.New(time.Now().AddDate(0, 0, -1-day))})
	}
	_, err := lbsv1.NewPeopleClient(server.Conn()).RecordEvents(t.Context(), &lbsv1.RecordEventsRequest{Events: visits})
	modeltest.Must(t, err)
	_, err = lbsv1.NewCatalogueClient(server.Conn()).Refresh(t.Context(), new(lbsv1.RefreshRequest))
	modeltest.Must(t, err)
	return server
}

func pin(id string) string { return ".pin[data-id=" + id + "] circle" }

func row(id string) string { return ".chosen .result[data-id=" + id + "]" }

// near returns a plain place at some metres from the middle of the town.
func near(id, name, category string, bearing, metres float64) resource.Resource {
	return resource.Resource{ID: id, Name: name, Category: category, Position: town.Move(bearing, metres)}
}

// post makes a write behind the page's back.
func post(t *testing.T, server *apitest.Server, path, body string, values ...any) {
	t.Helper()
	if status, reply := server.Do(t, "POST /v1/"+path, fmt.Sprintf(body, values...)); status != http.StatusOK {
		t.Fatal(reply)
	}
}

// link stands between a browser and a server, to fail as a server can.
type link struct {
	URL    string
	server atomic.Pointer[apitest.Server]
	// paused holds each call back.
	paused atomic.Bool
	// cut, if it is set, is the start of the paths whose connections are dropped.
	cut atomic.Pointer[string]
}

func newLink(t *testing.T, server *apitest.Server) *link {
	l := new(link)
	l.server.Store(server)
	// It stands for the network, so it adds none of the headers for which a server with no keys refuses a proxy.
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(l.server.Load().URL, "http://")})
		r.Out.Host = r.In.Host
	}}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cut := l.cut.Load(); cut != nil && strings.HasPrefix(r.URL.Path, *cut) {
			panic(http.ErrAbortHandler)
		}
		for l.paused.Load() && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	l.URL = front.URL
	return l
}
