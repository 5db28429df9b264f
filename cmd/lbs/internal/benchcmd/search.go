package benchcmd

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/bench"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

type benchSearchCommand struct {
	target.Flags
	File    string `arg:"" help:"CSV with the columns kind,q,lat,lon and then id, or else k,need,want."`
	Literal bool   `help:"Take each query word for word."`
	Output  string `enum:"table,json" default:"table" help:"table, or json with the queries that were missed."`
}

func (c *benchSearchCommand) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		scores, err := bench.ScoreSearches(ctx, lbsv1.NewSearchClient(conn), c.File, c.Literal)
		if err != nil {
			return err
		}
		if c.Output == "json" {
			return json.NewEncoder(os.Stdout).Encode(scores)
		}
		rows := [][]string{{"KIND", "QUERIES", "FOUND", "SHARE"}}
		for _, s := range scores {
			rows = append(rows, []string{s.Kind, fmt.Sprint(s.Queries), fmt.Sprint(s.Found), fmt.Sprintf("%.1f%%", 100*float64(s.Found)/float64(max(1, s.Queries)))})
		}
		return present.Table(os.Stdout, rows)
	})
}
