package servecmd

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/internal/base/pace"
)

// The demo's couriers ride in circles through zones, all near People's Square.
const (
	demoZones      = 20
	demoSpreadM    = 3000
	demoZoneM      = 400
	demoCircuitM   = 500
	demoLapSeconds = 300
	// demoDeliverers is how many restaurants there are for each that has an area, and for each that has a reach.
	demoDeliverers = 20
)

var (
	demoCentre = grid.MustPoint(31.2304, 121.4737)
	demoFence  = fence.Fence{ID: "arrivals", AreaCategory: "zone", MoverCategory: "courier", Dwell: time.Minute}
)

// scattered returns resources of a category, the same for each seed.
func (c *Demo) scattered(category, title string, count int) []resource.Resource {
	random := rand.New(rand.NewPCG(c.Seed, uint64(len(category))))
	resources := make([]resource.Resource, count)
	for i := range resources {
		resources[i] = resource.Resource{
			ID: fmt.Sprint(category, "-", i+1), Name: fmt.Sprint(title, " ", i+1), Category: category,
			Position: demoCentre.Move(360*random.Float64(), demoSpreadM*random.Float64()),
		}
	}
	return resources
}

func (c *Demo) couriers() []resource.Resource {
	return c.scattered(demoFence.MoverCategory, "Courier", c.Couriers)
}

// withDeliveries lets some restaurants deliver, and adds the zones and the couriers.
func (c *Demo) withDeliveries(places iter.Seq[resource.Resource]) iter.Seq[resource.Resource] {
	return func(yield func(resource.Resource) bool) {
		random := rand.New(rand.NewPCG(c.Seed, 0))
		for r := range places {
			switch lot := random.IntN(demoDeliverers); {
			case r.Category == "restaurant" && lot == 0:
				r.Area = synthetic.DrawArea(random, r.Position, synthetic.DeliveryRadiusM)
			case r.Category == "restaurant" && lot == 1:
				r.ReachM = new(float64(synthetic.DeliveryRadiusM))
			}
			if !yield(r) {
				return
			}
		}
		zones := c.scattered(demoFence.AreaCategory, "Zone", demoZones)
		for i := range zones {
			zones[i].Area = synthetic.DrawArea(random, zones[i].Position, demoZoneM)
		}
		for _, r := range append(zones, c.couriers()...) {
			if !yield(r) {
				return
			}
		}
	}
}

// ride reports each courier's position every second, until ctx ends.
func (c *Demo) ride(ctx context.Context, conn grpc.ClientConnInterface) {
	couriers := c.couriers()
	for second := 0; len(couriers) > 0; second++ {
		request := new(lbsv1.MoveResourcesRequest)
		for i, courier := range couriers {
			lap := float64(second)/demoLapSeconds + float64(i)/float64(len(couriers))
			p := courier.Position.Move(360*lap, demoCircuitM)
			request.Positions = append(request.Positions, &lbsv1.Position{Id: courier.ID, Lat: new(p.Lat()), Lon: new(p.Lon())})
		}
		if _, err := lbsv1.NewMovingClient(conn).MoveResources(ctx, request); err != nil && ctx.Err() == nil {
			slog.Warn("the couriers cannot move", "error", err)
		}
		if !pace.Sleep(ctx, time.Second) {
			return
		}
	}
}
