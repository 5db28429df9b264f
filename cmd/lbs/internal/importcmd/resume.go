package importcmd

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/refresh/exchange/kafka"
)

// Resume is lbs resume.
type Resume struct {
	target.Flags
	DryRun bool   `help:"Only say why it waits."`
	Topic  string `arg:"" help:"The topic that the consumer's log names."`
}

// Run clears the reasons for which a topic waits. Its consumers notice within seconds.
func (c *Resume) Run(ctx context.Context) error {
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		watermarks := lbsv1.NewWatermarksClient(conn)
		waited := false
		for _, key := range kafka.StopKeys(c.Topic) {
			reason, err := watermarks.GetWatermark(ctx, &lbsv1.GetWatermarkRequest{Key: key})
			if err != nil {
				return err
			}
			if reason.Value == "" {
				continue
			}
			waited = true
			fmt.Printf("Reason: %s.\n", present.Flags(reason.Value))
			if c.DryRun {
				continue
			}
			if _, err := watermarks.SetWatermark(ctx, &lbsv1.Watermark{Key: key}); err != nil {
				return err
			}
		}
		if !waited {
			return fmt.Errorf("no topic named %q waits", c.Topic)
		}
		return nil
	})
}
