// Package reconcile gives each row of an import the id under which it belongs in a catalogue.
package reconcile

import (
	"context"
	"maps"
	"slices"

	"lbs/index/resource"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
)

// Row is a resource as it was read.
type Row = input.Row[resource.Resource]

// Source passes each row to add, and returns add's error if there is one.
type Source func(add func(Row) error) error

// Lookup returns the resources that a catalogue has among some ids.
type Lookup func(ctx context.Context, ids ...string) (map[string]resource.Resource, error)

// idsPerLookup is the most that a server takes in one call.
const idsPerLookup = 1000

func lookUpAll(ctx context.Context, lookup Lookup, ids []string) (map[string]resource.Resource, error) {
	slices.Sort(ids)
	stored := map[string]resource.Resource{}
	for some := range slices.Chunk(slices.Compact(ids), idsPerLookup) {
		found, err := lookup(ctx, some...)
		if err != nil {
			return nil, err
		}
		maps.Copy(stored, found)
	}
	return stored, nil
}

func importRow(row *Row) refresh.Row {
	return refresh.Row{
		Resource: row.Value, File: row.File, Line: row.Line,
		StatesAvailability: row.StatesAvailability, StatesRatingCount: row.StatesRatingCount, Unplaced: row.Unplaced,
	}
}
