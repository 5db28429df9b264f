package peers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"lbs/bench/internal/catalogue"
	"lbs/internal/layout/record"
)

const (
	openSearchIndex = "/lbs-bench"
	// bytesPerBulk is how much one request of a load carries.
	bytesPerBulk = 8 << 20
)

// openSearchSchema has one shard, sorted so that neighbours share blocks. Nothing is
// scored, and nothing stored: a result's resource is one binary doc value, which is the
// cheapest thing to fetch. The request cache is off, since it would only replay answers.
var openSearchSchema = fmt.Sprintf(`{
	"settings": {
		"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1, "translog.durability": "async",
		"requests.cache.enable": false, "max_result_window": %d, "sort.field": ["category", "cell"],
		"analysis": {
			"filter": {"starts": {"type": "edge_ngram", "min_gram": 1, "max_gram": %d}},
			"analyzer": {"starts": {"tokenizer": "whitespace", "filter": ["starts"]}}
		}
	},
	"mappings": {
		"dynamic": "strict", "_source": {"enabled": false},
		"properties": {
			"place": {"type": "geo_point"},
			"cell": {"type": "integer", "index": false},
			"category": {"type": "keyword", "eager_global_ordinals": true},
			"tags": {"type": "keyword", "eager_global_ordinals": true},
			"value": {"type": "keyword", "doc_values": false},
			"price": {"type": "double"},
			"quality": {"type": "double", "index": false},
			"starts": {"type": "text", "analyzer": "starts", "search_analyzer": "whitespace", "index_options": "docs", "norms": false},
			"words": {"type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": false},
			"body": {"type": "binary", "doc_values": true}
		}
	}
}`, mostInStretch, longestWord)

type openSearchDocument struct {
	Place    [2]float64 `json:"place"`
	Cell     uint32     `json:"cell"`
	Category string     `json:"category"`
	Tags     []string   `json:"tags,omitempty"`
	Value    string     `json:"value,omitempty"`
	Price    *float64   `json:"price,omitempty"`
	Quality  float64    `json:"quality"`
	Starts   string     `json:"starts"`
	Words    string     `json:"words"`
	Body     []byte     `json:"body"`
}

func (o *OpenSearch) document(g *catalogue.Group, r record.Record) openSearchDocument {
	fields := r.Resource()
	for i, tag := range fields.Tags {
		fields.Tags[i] = strings.ToLower(tag)
	}
	all, mistypable := searchTerms(r)
	constants := o.catalogue.Quality
	return openSearchDocument{
		Place: [2]float64{fields.Position.Lon(), fields.Position.Lat()}, Cell: uint32(fields.Position.Cell()),
		Category: g.Name, Tags: fields.Tags, Value: catalogue.Value(r, o.catalogue.Attribute), Price: fields.Price,
		Quality: constants.Score(float64(constants.Penalty(r))),
		Starts:  strings.Join(all, " "), Words: strings.Join(mistypable, " "), Body: r,
	}
}

// Loaded implements Peer.
func (o *OpenSearch) Loaded(ctx context.Context) (bool, error) {
	var indexes map[string]struct {
		Mappings struct {
			Meta struct{ Fingerprint string } `json:"_meta"`
		}
	}
	err := o.Call(ctx, http.MethodGet, openSearchIndex+"/_mapping?ignore_unavailable=true", "", &indexes)
	if err != nil || indexes[openSearchIndex[1:]].Mappings.Meta.Fingerprint != fingerprint(o.catalogue, true) {
		return false, err
	}
	// A node that has just started is still opening its shard.
	return true, o.Call(ctx, http.MethodGet, "/_cluster/health"+openSearchIndex+"?wait_for_status=green&timeout=2m", "", nil)
}

// Load implements Peer.
func (o *OpenSearch) Load(ctx context.Context) error {
	if err := o.Call(ctx, http.MethodDelete, openSearchIndex+"?ignore_unavailable=true", "", nil); err != nil {
		return err
	}
	if err := o.Call(ctx, http.MethodPut, openSearchIndex, openSearchSchema, nil); err != nil {
		return err
	}
	var bulk strings.Builder
	for _, g := range o.catalogue.Groups {
		for _, r := range inCellOrder(g) {
			bulk.WriteString(`{"index":{}}` + "\n" + jsonOf(o.document(g, r)) + "\n")
			if bulk.Len() < bytesPerBulk {
				continue
			}
			if err := o.sendBulk(ctx, &bulk); err != nil {
				return err
			}
		}
	}
	if err := o.sendBulk(ctx, &bulk); err != nil {
		return err
	}
	for _, step := range []string{"/_refresh", "/_forcemerge?max_num_segments=1", "/_refresh", "/_flush"} {
		if err := o.Call(ctx, http.MethodPost, openSearchIndex+step, "", nil); err != nil {
			return err
		}
	}
	return o.Call(ctx, http.MethodPut, openSearchIndex+"/_mapping", `{"_meta":{"fingerprint":"`+fingerprint(o.catalogue, true)+`"}}`, nil)
}

// sendBulk empties bulk.
func (o *OpenSearch) sendBulk(ctx context.Context, bulk *strings.Builder) error {
	if bulk.Len() == 0 {
		return nil
	}
	defer bulk.Reset()
	var failed struct{ Items []any }
	if err := o.Call(ctx, http.MethodPost, openSearchIndex+"/_bulk?filter_path=items.*.error", bulk.String(), &failed); err != nil {
		return err
	}
	if len(failed.Items) > 0 {
		return errors.New("a resource was refused: " + jsonOf(failed.Items[0]))
	}
	return nil
}
