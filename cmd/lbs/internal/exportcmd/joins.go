package exportcmd

import (
	"bufio"
	"context"
	"encoding/json"
	"os"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/target"
)

type exportJoinsCommand struct {
	target.Flags
	Output string `enum:"jsonl" default:"jsonl" help:"jsonl."`
}

func (c *exportJoinsCommand) Run(ctx context.Context) error {
	type line struct {
		IDs   []string `json:"ids"`
		Score float64  `json:"score"`
	}
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		out := bufio.NewWriter(os.Stdout)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		err := client.EachJoin(ctx, conn, func(join *lbsv1.Join) error { return encoder.Encode(line{join.Ids, join.Score}) })
		if err != nil {
			return err
		}
		return out.Flush()
	})
}
