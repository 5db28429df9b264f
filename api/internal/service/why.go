package service

import (
	"lbs/api/lbsv1"
	"lbs/index"
)

// whyMessage returns nil for a query that did not ask.
func whyMessage(why *index.Why) *lbsv1.Why {
	if why == nil {
		return nil
	}
	message := &lbsv1.Why{Matches: len(why.Failed) == 0, Failed: why.Failed, DistanceM: why.DistanceM, HiddenBy: why.HiddenBy}
	if c := why.Cost; c != nil {
		message.Cost = &lbsv1.Cost{TotalM: c.TotalM, DistanceM: c.DistanceM, QualityM: c.QualityM, LoosenessM: c.LoosenessM, FameM: c.FameM}
	}
	if listed := why.Listed; listed != nil {
		message.Rank = new(int32(why.Rank))
		message.Score = new(listed.Score)
		message.Reason = listed.Reason
		message.Promoted = listed.Promoted
		message.ShownAs = listed.Resource().ID
	}
	return message
}
