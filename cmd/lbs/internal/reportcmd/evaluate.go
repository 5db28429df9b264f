package reportcmd

import (
	"context"
	"os"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
)

// Evaluate is lbs evaluate.
type Evaluate struct {
	target.Flags
	Days   int32  `default:"7" placeholder:"N" help:"How many days to hold out, back from the newest event (default 7)."`
	Output string `enum:"table,json" default:"table" help:"table or json."`
}

// Run runs the command.
func (c *Evaluate) Run(ctx context.Context) error {
	return c.WithPeople(ctx, func(people lbsv1.PeopleClient) error {
		result, err := people.Evaluate(ctx, &lbsv1.EvaluateRequest{Days: c.Days})
		if err != nil {
			return err
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, result)
		}
		return present.Evaluation(os.Stdout, result)
	})
}
