package storecmd

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/target"
	"lbs/index"
	"lbs/index/store"
	"lbs/refresh"
)

// Check is lbs check.
type Check struct {
	target.Flags
}

// Run runs the command.
func (c *Check) Run(ctx context.Context) error {
	report, err := c.check(ctx)
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		fmt.Println(problem)
	}
	if len(report.Problems) > 0 {
		return errors.New("the store is damaged; restore a backup, or import the data into a new store")
	}
	_, err = fmt.Printf("The store is whole: %d rows, with %d resources in generation %d and %d changes since.\n",
		report.Rows, report.Resources, report.Generation, report.Changes)
	return err
}

// check opens a store with no server around it, as a damaged one could not start any.
func (c *Check) check(ctx context.Context) (report *lbsv1.CheckStoreResponse, err error) {
	if c.Server != "" {
		err = c.WithServices(ctx, func(conn grpc.ClientConnInterface) (err error) {
			report, err = lbsv1.NewBackupsClient(conn).CheckStore(ctx, new(lbsv1.CheckStoreRequest))
			return err
		})
		return report, err
	}
	check := func(s store.Store) error {
		found, err := refresh.Check(ctx, s)
		report = convert.CheckMessage(found)
		return err
	}
	err = c.WithStoreAsItIs(ctx, false, check)
	if errors.Is(err, index.ErrNeedsUpgrade) {
		// Its files and rows can be read. The rest is checked as the upgrade would leave it.
		err = c.WithStore(ctx, false, check)
	}
	return report, err
}
