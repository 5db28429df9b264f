package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/layout/verdict"
	"lbs/refresh"
)

// A page of joins ends at either of these.
const joinsPerPage, tilesPerPage = 1000, 128

// ListJoins goes through the places in the order of their cells. A token is a
// cell and how many of its places have been listed, so it outlasts a refresh.
func (c *Catalogue) ListJoins(ctx context.Context, request *lbsv1.ListJoinsRequest) (*lbsv1.ListJoinsResponse, error) {
	var (
		from   grid.Cell
		listed uint
	)
	if _, err := fmt.Sscanf(cmp.Or(request.PageToken, "0.0"), "%d.%d", &from, &listed); err != nil || from > grid.World.Last() {
		return nil, resource.Invalid("page_token", "is not one that this call gave")
	}
	reader, err := c.latestGeneration(ctx)
	response := new(lbsv1.ListJoinsResponse)
	if err != nil || !reader.HasJoins() || reader.ResourceCount() == 0 {
		return response, err
	}
	all := reader.Tiling(generation.All)
	end := all.Prefix(min(all.Find(from)+tilesPerPage, len(all.Tiles)) - 1).Last()
	var firsts []tile.Member
	err = reader.EachTile(ctx, all, all.Span(from, end), func(_ int, members tile.Members) error {
		for i := range members.Len() {
			if p := members.Record(i).Place(); p != nil && p.Rank() == 0 && members.Spot(i).Cell() >= from {
				firsts = append(firsts, tile.Member{Spot: members.Spot(i), Record: members.Record(i)})
			}
		}
		return nil
	})
	if end < grid.World.Last() {
		response.NextPageToken = fmt.Sprintf("%d.0", end+1)
	}
	slices.SortStableFunc(firsts, func(a, b tile.Member) int { return cmp.Compare(a.Spot.Cell(), b.Spot.Cell()) })
	cell, passed := from, uint(0)
	for _, first := range firsts {
		if first.Spot.Cell() != cell {
			cell, passed = first.Spot.Cell(), 0
		}
		if len(response.Joins) == joinsPerPage {
			response.NextPageToken = fmt.Sprintf("%d.%d", cell, passed)
			break
		}
		passed++
		if cell != from || passed > listed {
			response.Joins = append(response.Joins, joinMessage(first.Record))
		}
	}
	return response, err
}

// latestGeneration returns a reader that leaves the cache alone.
func (c *Catalogue) latestGeneration(ctx context.Context) (*generation.Reader, error) {
	if err := c.Index.Sync(ctx); err != nil {
		return nil, err
	}
	snapshot, _ := c.Index.Snapshot(ctx)
	return snapshot.Reader.Uncached(), nil
}

func joinMessage(joined record.Record) *lbsv1.Join {
	place := joined.Place()
	return &lbsv1.Join{Ids: slices.Insert(place.OtherIDs(), place.Rank(), string(joined.ID())), Score: place.Score()}
}

// JoinResources answers once this server shows the result.
func (c *Catalogue) JoinResources(ctx context.Context, request *lbsv1.VerdictRequest) (*lbsv1.VerdictResponse, error) {
	return c.giveVerdict(ctx, request.Ids, true)
}

// PartResources answers once this server shows the result.
func (c *Catalogue) PartResources(ctx context.Context, request *lbsv1.VerdictRequest) (*lbsv1.VerdictResponse, error) {
	return c.giveVerdict(ctx, request.Ids, false)
}

func (c *Catalogue) giveVerdict(ctx context.Context, ids []string, same bool) (*lbsv1.VerdictResponse, error) {
	if err := c.checkVerdict(ctx, ids, same); err != nil {
		return nil, err
	}
	if err := verdict.Put(ctx, c.Store, verdict.Verdict{IDs: [2]string(ids), Same: same, Micros: time.Now().UnixMicro()}); err != nil {
		return nil, err
	}
	options := c.Options
	options.CatalogueOnly = true
	if _, err := refresh.Run(c.Pacing.paced(ctx), c.Store, options); err != nil {
		return nil, err
	}
	reader, err := c.latestGeneration(ctx)
	if err != nil {
		return nil, err
	}
	locators, err := reader.Locate(ctx, ids)
	if err != nil {
		return nil, err
	}
	records, err := reader.Records(ctx, slices.DeleteFunc(locators, func(l idpage.Locator) bool { return !l.Exists }))
	response := new(lbsv1.VerdictResponse)
	for _, r := range records {
		isListed := len(response.Joins) > 0 && slices.Contains(response.Joins[0].Ids, string(r.ID()))
		if r.Place() != nil && !isListed {
			response.Joins = append(response.Joins, joinMessage(r))
		}
	}
	return response, err
}

func (c *Catalogue) checkVerdict(ctx context.Context, ids []string, same bool) error {
	if len(ids) != 2 || ids[0] == ids[1] {
		return resource.Invalid("ids", "must be two different ids")
	}
	if err := c.Index.Sync(ctx); err != nil {
		return err
	}
	found, err := c.Index.GetAll(ctx, ids...)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if _, exists := found[id]; !exists {
			return fmt.Errorf("%w: %q", index.ErrNotFound, id)
		}
	}
	if !same {
		return nil
	}
	snapshot, _ := c.Index.Snapshot(ctx)
	settings := snapshot.Settings()
	if len(settings.JoinSources) == 0 {
		return resource.Invalid("join_sources", "is not set, so no records are joined: run lbs settings --join-sources NAME,…")
	}
	for _, id := range ids {
		if settings.PrivateCategories.Finds([]byte(found[id].Category)) {
			return resource.Invalid("ids", "%q is of a private category, whose records are never joined", id)
		}
	}
	if apart := grid.Distance(found[ids[0]].Position, found[ids[1]].Position); apart > verdict.MaxSpanM {
		return resource.Invalid("ids", "are %.0f m apart; the limit is %d: move one first", apart, verdict.MaxSpanM)
	}
	return nil
}
