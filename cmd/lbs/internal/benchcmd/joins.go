package benchcmd

import (
	"context"
	"fmt"
	"os"

	"google.golang.org/grpc"

	"lbs/bench"
	"lbs/cmd/lbs/internal/target"
)

type benchJoinsCommand struct {
	target.Flags
	Pairs *os.File `arg:"" help:"A CSV file of the true pairs of ids, under the names of their two sources."`
}

func (c *benchJoinsCommand) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		score, err := bench.ScoreJoins(ctx, conn, c.Pairs)
		if err == nil {
			fmt.Println(score)
		}
		return err
	})
}
