package convert

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index/fence"
)

// Fence reads a fence.
func Fence(m *lbsv1.Fence) fence.Fence {
	return fence.Fence{ID: m.Id, AreaCategory: m.AreaCategory, MoverCategory: m.MoverCategory, Dwell: time.Duration(m.DwellS) * time.Second}
}

// FenceMessage writes a fence.
func FenceMessage(f fence.Fence) *lbsv1.Fence {
	return &lbsv1.Fence{Id: f.ID, AreaCategory: f.AreaCategory, MoverCategory: f.MoverCategory, DwellS: int32(f.Dwell / time.Second)}
}

// CrossingMessage writes a crossing with its position in a datum.
func CrossingMessage(c *fence.Crossing, d datum.Datum) *lbsv1.Crossing {
	position := d.FromWGS84(c.Point)
	return &lbsv1.Crossing{
		Id: c.ID(), Fence: c.Fence, Kind: lbsv1.Crossing_Kind(c.Kind), MoverId: c.Mover, AreaId: c.Area,
		Time: timestamppb.New(time.Unix(0, c.Time)), Lat: position.Lat(), Lon: position.Lon(),
	}
}
