// Package peers drives the systems that lbs is compared with. Only the program
// lbs-compare imports it, so that the server links none of their clients.
package peers

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid"
	"lbs/internal/layout/record"
)

// layoutVersion is in every fingerprint, so that a peer laid out by another
// version of the harness is loaded again.
const layoutVersion = 2

// bestRadiusM bounds a peer's best query, which no index of theirs can order.
const bestRadiusM = 5000

// offered yields the resources of a group that an answer may hold now. Peers
// get no others, so they need not test for them.
func offered(g *catalogue.Group) iter.Seq[record.Record] {
	now := time.Now()
	return func(yield func(record.Record) bool) {
		for r := range g.All() {
			if r.Available() && (!r.Expires() || r.ExpiresAt().After(now)) && !yield(r) {
				return
			}
		}
	}
}

// inCellOrder returns the offered resources of a group, neighbours together, in the same order on every run.
func inCellOrder(g *catalogue.Group) []record.Record {
	return slices.SortedFunc(offered(g), func(a, b record.Record) int {
		if order := cmp.Compare(a.Position().Cell(), b.Position().Cell()); order != 0 {
			return order
		}
		return bytes.Compare(a.ID(), b.ID())
	})
}

// fingerprint names what a peer holds, in whatever order it was read.
func fingerprint(c *catalogue.Catalogue, withPenalty bool) string {
	var sum uint64
	var buffer []byte
	for _, g := range c.Groups {
		for r := range offered(g) {
			buffer = binary.AppendUvarint(binary.AppendUvarint(buffer[:0], r.Fingerprint()), uint64(g.Number))
			if withPenalty {
				buffer = binary.AppendUvarint(buffer, uint64(math.Float32bits(c.Quality.Penalty(r))))
			}
			sum += xxhash.Sum64(buffer)
		}
	}
	return fmt.Sprintf("%d-%x-%x", layoutVersion, sum, xxhash.Sum64String(fmt.Sprint(c.CommonTags, c.Attribute)))
}

func groupOf(c *catalogue.Catalogue, q *workload.Query) *catalogue.Group {
	return c.Within(q.Category)[0]
}

// decodeHit reads a resource that a peer keeps as an opaque value, which is the
// cheapest way for it to return a whole one. The distance is left to the client.
func decodeHit(q *workload.Query, body []byte) (verify.Hit, error) {
	r := record.Record(body)
	if err := r.Check(); err != nil {
		return verify.Hit{}, fmt.Errorf("a stored resource is damaged: %w", err)
	}
	return verify.Hit{Resource: r.Resource(), DistanceM: grid.Distance(q.Position, r.Position())}, nil
}

// hitsFromBase64 takes bodies with or without padding.
func hitsFromBase64(q *workload.Query, bodies []string) ([]verify.Hit, error) {
	hits := make([]verify.Hit, len(bodies))
	for i, text := range bodies {
		body, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		if err != nil {
			return nil, fmt.Errorf("a stored resource is damaged: %w", err)
		}
		if hits[i], err = decodeHit(q, body); err != nil {
			return nil, err
		}
	}
	return hits, nil
}

// jsonOf writes values that always can be written, such as strings and maps of them.
func jsonOf(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Drivers are the ways to open each peer, by the name of its flag.
var Drivers = map[string]system.Opener{
	"postgis":     OpenPostGIS,
	"opensearch":  OpenOpenSearch,
	"meilisearch": OpenMeilisearch,
	"tile38":      OpenTile38,
	"redis":       OpenRedis,
	"baseline":    OpenBaseline,
}
