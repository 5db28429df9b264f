package bench

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/lbsv1"
)

// JoinScore counts the pairs of records of two sources that are one place: in truth, in the store, and in both.
type JoinScore struct{ True, Joined, Right int }

func (s JoinScore) String() string {
	right, joined, truth := float64(s.Right), float64(s.Joined), float64(s.True)
	return fmt.Sprintf("%d true pairs, %d joined, %d rightly: precision %.3f, recall %.3f, F1 %.3f",
		s.True, s.Joined, s.Right, right/max(1, joined), right/truth, 2*right/(joined+truth))
}

// ScoreJoins compares a store's joins with a CSV file of true pairs. Its
// headings are the names of two sources, and its rows have their own ids.
func ScoreJoins(ctx context.Context, conn grpc.ClientConnInterface, pairs io.Reader) (score JoinScore, err error) {
	reader := csv.NewReader(pairs)
	reader.FieldsPerRecord = 2
	rows, err := reader.ReadAll()
	if err != nil {
		return score, err
	}
	if len(rows) < 2 {
		return score, errors.New("the file has no pairs")
	}
	first, second := strings.TrimPrefix(rows[0][0], "\ufeff")+":", rows[0][1]+":"
	truth := map[[2]string]bool{}
	for _, row := range rows[1:] {
		truth[[2]string{first + row[0], second + row[1]}] = true
	}
	score.True = len(truth)
	err = client.EachJoin(ctx, conn, func(join *lbsv1.Join) error {
		for _, a := range join.Ids {
			for _, b := range join.Ids {
				if strings.HasPrefix(a, first) && strings.HasPrefix(b, second) {
					score.Joined++
				}
				if truth[[2]string{a, b}] {
					score.Right++
				}
			}
		}
		return nil
	})
	return score, err
}
