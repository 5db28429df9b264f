package peers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
)

const (
	meilisearchIndex = "/indexes/lbs-bench"
	// meilisearchMark is an empty index, whose primary key is named after the fingerprint.
	meilisearchMark = "/indexes/lbs-bench-loaded"

	// meilisearchSettings keep only the ranking rules that a search by distance needs.
	meilisearchSettings = `{
		"searchableAttributes": ["names", "pinyin"], "displayedAttributes": ["body"], "sortableAttributes": ["_geo"],
		"rankingRules": ["typo", "sort"], "typoTolerance": {"disableOnAttributes": ["pinyin"]}
	}`

	// bytesPerUpload is within Meilisearch's default limit. It indexes waiting uploads together.
	bytesPerUpload = 90 << 20
	taskPoll       = 200 * time.Millisecond
)

// Meilisearch keeps the catalogue in the index lbs-bench, and answers only text.
type Meilisearch struct {
	*system.Endpoint
	catalogue *catalogue.Catalogue
	version   string
}

// OpenMeilisearch connects to HOST:PORT or a URL.
func OpenMeilisearch(ctx context.Context, address string, c *catalogue.Catalogue, connections int) (system.Peer, error) {
	m := &Meilisearch{Endpoint: system.NewEndpoint(address, connections), catalogue: c}
	var about struct{ PkgVersion string }
	err := m.Call(ctx, http.MethodGet, "/version", "", &about)
	m.version = about.PkgVersion
	return m, err
}

// Traits implements System.
func (m *Meilisearch) Traits() system.Traits {
	return system.Traits{Name: "Meilisearch", Version: m.version, Connections: m.Connections, Kinds: []workload.Kind{workload.Text, workload.TextMiss}}
}

// Loaded implements Peer.
func (m *Meilisearch) Loaded(ctx context.Context) (bool, error) {
	var mark struct{ PrimaryKey string }
	err := m.Call(ctx, http.MethodGet, meilisearchMark, "", &mark)
	if errors.Is(err, system.ErrNotFound) {
		return false, nil
	}
	return mark.PrimaryKey == fingerprint(m.catalogue, false), err
}

// Load implements Peer.
func (m *Meilisearch) Load(ctx context.Context) error {
	// Tasks run in order. These two fail if there is nothing to delete, which is as good.
	err := errors.Join(m.Call(ctx, http.MethodDelete, meilisearchMark, "", nil), m.Call(ctx, http.MethodDelete, meilisearchIndex, "", nil))
	if err != nil {
		return err
	}
	if err := m.run(ctx, http.MethodPatch, meilisearchIndex+"/settings", meilisearchSettings); err != nil {
		return err
	}
	if err := m.run(ctx, http.MethodPost, meilisearchIndex+"/documents?primaryKey=number", m.uploads()...); err != nil {
		return err
	}
	mark := map[string]string{"uid": strings.TrimPrefix(meilisearchMark, "/indexes/"), "primaryKey": fingerprint(m.catalogue, false)}
	return m.run(ctx, http.MethodPost, "/indexes", jsonOf(mark))
}

// uploads returns every document, in JSON arrays.
func (m *Meilisearch) uploads() (arrays []string) {
	var documents []string
	number, size := 0, 0
	for _, g := range m.catalogue.Groups {
		for r := range offered(g) {
			document := jsonOf(map[string]any{
				"number": number, "names": names(r), "pinyin": spellings(string(r.Name())), "body": []byte(r),
				"_geo": map[string]float64{"lat": r.Position().Lat(), "lng": r.Position().Lon()},
			})
			if size+len(document) > bytesPerUpload {
				arrays = append(arrays, "["+strings.Join(documents, ",")+"]")
				documents = nil
				size = 0
			}
			documents = append(documents, document)
			size += len(document)
			number++
		}
	}
	return append(arrays, "["+strings.Join(documents, ",")+"]")
}

// run starts a task for each body, and waits until all have succeeded.
func (m *Meilisearch) run(ctx context.Context, method, path string, bodies ...string) error {
	tasks := make([]struct{ TaskUID int }, len(bodies))
	for i, body := range bodies {
		if err := m.Call(ctx, method, path, body, &tasks[i]); err != nil {
			return err
		}
	}
	for len(tasks) > 0 {
		var task struct {
			Status string
			Error  struct{ Message string }
		}
		if err := m.Call(ctx, http.MethodGet, fmt.Sprint("/tasks/", tasks[0].TaskUID), "", &task); err != nil {
			return err
		}
		switch task.Status {
		case "succeeded":
			tasks = tasks[1:]
		case "enqueued", "processing":
			time.Sleep(taskPoll)
		default:
			return fmt.Errorf("%s %s: %s: %s", method, path, task.Status, task.Error.Message)
		}
	}
	return nil
}

// Ask implements System.
func (m *Meilisearch) Ask(ctx context.Context, q *workload.Query, _ bool) (verify.Answer, error) {
	var reply struct{ Hits []struct{ Body string } }
	request := fmt.Sprintf(`{"q":%s,"limit":%d,"matchingStrategy":"all","sort":["_geoPoint(%f,%f):asc"]}`, jsonOf(q.Text), q.K, q.Position.Lat(), q.Position.Lon())
	if err := m.Call(ctx, http.MethodPost, meilisearchIndex+"/search", request, &reply); err != nil {
		return verify.Answer{}, err
	}
	bodies := make([]string, len(reply.Hits))
	for i, hit := range reply.Hits {
		bodies[i] = hit.Body
	}
	return system.Listed(hitsFromBase64(q, bodies))
}
