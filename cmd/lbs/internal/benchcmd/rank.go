package benchcmd

import (
	"context"
	"encoding/json"
	"fmt"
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
	var mixes []rank.Mix
	scores, err := rank.Run(ctx, rank.Options{
		Dir: c.Dir, Split: c.Split, Aliases: c.Aliases, Steps: c.Steps, Log: func(step string) { fmt.Fprintln(os.Stderr, "Training and scoring:", step) },
		Mixes: func(found []rank.Mix) { mixes = found },
	})
	if err != nil {
		return err
	}
	if c.Output == "json" {
		return json.NewEncoder(os.Stdout).Encode(scores)
	}
	if err := rank.Write(os.Stdout, scores); err != nil {
		return err
	}
	fmt.Println()
	return rank.WriteMixes(os.Stdout, mixes)
}
