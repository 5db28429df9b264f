package bench

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"lbs/api/lbsv1"
)

// wantedColumns are those of a file in which a query is found if at least need of the ids in want, parted by |, are among its first k.
var wantedColumns = []string{"kind", "q", "lat", "lon", "k", "need", "want"}

// firstFew is the k of a file with typedColumns, which wants one id.
const firstFew = "5"

// SearchScore is how many queries of one kind found what was meant.
type SearchScore struct {
	Kind    string `json:"kind"`
	Queries int    `json:"queries"`
	Found   int    `json:"found"`
	// Missed are the texts of the others.
	Missed []string `json:"missed,omitempty"`
}

// ScoreSearches asks each query of a file, and returns a score for each kind and then one for all.
func ScoreSearches(ctx context.Context, client lbsv1.SearchClient, path string, literal bool) ([]SearchScore, error) {
	byKind := map[string]SearchScore{}
	err := readRows(ctx, path, [][]string{typedColumns, wantedColumns}, func(row []string) error {
		if len(row) == len(typedColumns) {
			if row[4] == "" {
				return nil // It is a keystroke on the way.
			}
			row = []string{row[0], row[1], row[2], row[3], firstFew, "1", row[4]}
		}
		found, err := finds(ctx, client, row, literal)
		s := byKind[row[0]]
		s.Kind = row[0]
		s.Queries++
		if found {
			s.Found++
		} else {
			s.Missed = append(s.Missed, row[1])
		}
		byKind[s.Kind] = s
		return err
	})
	var scores []SearchScore
	all := SearchScore{Kind: "all"}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		scores = append(scores, byKind[kind])
		all.Queries += byKind[kind].Queries
		all.Found += byKind[kind].Found
	}
	return append(scores, all), err
}

func finds(ctx context.Context, client lbsv1.SearchClient, row []string, literal bool) (bool, error) {
	lat, latErr := strconv.ParseFloat(row[2], 64)
	lon, lonErr := strconv.ParseFloat(row[3], 64)
	k, kErr := strconv.ParseInt(row[4], 10, 32)
	need, needErr := strconv.Atoi(row[5])
	if err := cmp.Or(latErr, lonErr, kErr, needErr); err != nil {
		return false, err
	}
	answer, err := client.Nearby(ctx, &lbsv1.NearbyRequest{Q: row[1], Lat: &lat, Lon: &lon, K: int32(k), Literal: literal, Fields: []string{"id"}})
	want := strings.Split(row[6], "|")
	for _, result := range answer.GetResults() {
		if slices.Contains(want, result.Resource.GetId()) {
			need--
		}
	}
	return need <= 0, err
}
