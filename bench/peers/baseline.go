package peers

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"strings"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid"
	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/record"
)

const (
	baselineMark   = "bench.baseline"
	baselineColumn = "r"
	rowsPerPut     = 20_000
)

// Baseline is the textbook design: a row for each resource, keyed
//
//	salt(1) | category number(4) | cell(4) | id
//
// and a query that scans the 3 × 3 cells around the caller, with no cache.
// It runs in this process, straight on the store.
type Baseline struct {
	store     store.Store
	catalogue *catalogue.Catalogue
}

// OpenBaseline opens an hbase:// URL or a directory, which must hold nothing else.
func OpenBaseline(ctx context.Context, location string, c *catalogue.Catalogue, _ int) (_ system.Peer, err error) {
	b := &Baseline{catalogue: c}
	switch {
	case strings.HasPrefix(location, hbasestore.Scheme):
		b.store, err = hbasestore.Open(ctx, location)
	case strings.Contains(location, "://"):
		err = errors.New("it is neither a directory nor an hbase:// URL")
	default:
		b.store, err = pebblestore.Open(location)
	}
	return b, err
}

// Traits implements System.
func (b *Baseline) Traits() system.Traits {
	return system.Traits{Name: "3 × 3 cells", Kinds: []workload.Kind{workload.Nearest}, Inexact: true}
}

// Loaded implements Peer. It refuses a store that lbs uses, which Load would ruin.
func (b *Baseline) Loaded(ctx context.Context) (loaded bool, err error) {
	err = b.store.Scan(ctx, store.Meta, store.Range{}, func(row store.Row) error {
		if row.Key != baselineMark {
			return errors.New("the store holds data of lbs itself: give the baseline a prefix or a directory of its own")
		}
		loaded = string(row.Value(baselineColumn)) == fingerprint(b.catalogue, false)
		return nil
	})
	return loaded, err
}

// Load implements Peer.
func (b *Baseline) Load(ctx context.Context) error {
	if _, err := b.Loaded(ctx); err != nil {
		return err
	}
	if err := b.store.Delete(ctx, store.Meta, baselineMark); err != nil {
		return err
	}
	if err := b.store.DeleteRange(ctx, store.Tiles, store.Range{}); err != nil {
		return err
	}
	for _, g := range b.catalogue.Groups {
		for batch := range slices.Chunk(slices.Collect(offered(g)), rowsPerPut) {
			rows := make([]store.Row, len(batch))
			for i, r := range batch {
				rows[i] = baselineRow(cellKey(g, r.Position().Cell())+string(r.ID()), r)
			}
			if err := b.store.Put(ctx, store.Tiles, rows...); err != nil {
				return err
			}
		}
	}
	return b.store.Put(ctx, store.Meta, baselineRow(baselineMark, []byte(fingerprint(b.catalogue, false))))
}

func baselineRow(key string, value []byte) store.Row {
	return store.Row{Key: key, Columns: []store.Column{{Name: baselineColumn, Value: value}}}
}

func cellKey(g *catalogue.Group, cell grid.Cell) string {
	var key [9]byte
	binary.BigEndian.PutUint32(key[1:], uint32(g.Number))
	binary.BigEndian.PutUint32(key[5:], uint32(cell))
	key[0] = byte(xxhash.Sum64(key[1:]))
	return string(key[:])
}

// Ask implements System.
func (b *Baseline) Ask(ctx context.Context, q *workload.Query, _ bool) (verify.Answer, error) {
	type candidate struct {
		record   record.Record
		distance float64
	}
	g := groupOf(b.catalogue, q)
	origin := grid.NewOrigin(q.Position)
	centre := q.Position.Cell().Prefix(grid.CellBits)
	cells := append(centre.Neighbours(), centre)
	found := make([][]candidate, len(cells))
	var scans errgroup.Group
	for i, cell := range cells {
		scans.Go(func() error {
			return b.store.Scan(ctx, store.Tiles, store.Prefix(cellKey(g, cell.First())), func(row store.Row) error {
				r := record.Record(row.Value(baselineColumn))
				if err := r.Check(); err != nil {
					return err
				}
				found[i] = append(found[i], candidate{r, origin.Distance(r.Position())})
				return nil
			})
		})
	}
	if err := scans.Wait(); err != nil {
		return verify.Answer{}, err
	}
	all := slices.Concat(found...)
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), slices.Compare(a.record.ID(), b.record.ID()))
	})
	hits := make([]verify.Hit, min(q.K, len(all)))
	for i := range hits {
		hits[i] = verify.Hit{Resource: all[i].record.Resource(), DistanceM: all[i].distance}
	}
	return verify.Answer{Hits: hits}, nil
}

// Close implements Peer.
func (b *Baseline) Close() error { return b.store.Close() }
