package benchcmd

import (
	"context"
	"encoding/json"
	"os"

	"lbs/bench/rank"
)

type benchRankCommand struct {
	Dir     string `arg:"" help:"A folder with resources.csv, train.csv and test.csv, which has a trajectory column."`
	Split   string `enum:"test,validation" default:"test" help:"The file to score on: test, or validation for tuning."`
	Aliases int    `placeholder:"N" help:"Also score with each user split into N ids, unlinked and then linked by sessions."`
	Steps   int    `placeholder:"N" help:"Also score with the events learned in N refreshes, in order of time."`
	Output  string `enum:"table,json" default:"table" help:"table or json."`
}

func (c *benchRankCommand) Run(ctx context.Context) error {
	scores, mixes, err := rank.Run(ctx, rank.Options{Dir: c.Dir, Split: c.Split, Aliases: c.Aliases, Steps: c.Steps})
	if err != nil {
		return err
	}
	if c.Output == "json" {
		return json.NewEncoder(os.Stdout).Encode(scores)
	}
	return rank.Write(os.Stdout, scores, mixes)
}
