package synthetic

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// timetable is how one kind of place keeps its hours. Over all categories,
// about three places in four are open at noon and one in ten at 4 in the morning.
type timetable struct {
	absentShare, alwaysShare float64
	// opens and closes are the earliest hours. A place adds up to spread hours to each.
	opens, closes, spread int
	// forms hold OPEN and CLOSE. 次日 is dropped unless the place closes on the next day.
	forms []string
}

var (
	everyDay = []string{"OPEN-CLOSE", "Mo-Su OPEN-CLOSE", "周一至周日 OPEN-次日CLOSE", "OPEN-次日CLOSE"}

	mealHours = &timetable{absentShare: 0.12, alwaysShare: 0.03, opens: 9, closes: 21, spread: 2, forms: append([]string{
		"Mo-Su OPEN-14:00,17:00-CLOSE", "周一至周日 OPEN-14:00,17:00-CLOSE", "Mo-Th OPEN-CLOSE; Fr-Su OPEN-02:00", "Tu-Su OPEN-CLOSE; Mo off",
	}, everyDay...)}
	shopHours = &timetable{absentShare: 0.15, alwaysShare: 0.04, opens: 7, closes: 19, spread: 3, forms: append([]string{
		"Mo-Fr OPEN-CLOSE; Sa,Su 10:00-18:00", "周一至周五 OPEN-CLOSE", "Mo-Sa OPEN-CLOSE; Jan 01 off",
	}, everyDay...)}
	visitingHours = &timetable{absentShare: 0.2, alwaysShare: 0.07, opens: 7, closes: 16, spread: 2, forms: append([]string{
		"Tu-Su OPEN-CLOSE", "周二至周日 OPEN-CLOSE", "Apr-Oct OPEN-CLOSE; Nov-Mar 09:00-16:00",
	}, everyDay...)}
	nightHours = &timetable{absentShare: 0.12, alwaysShare: 0.03, opens: 11, closes: 23, spread: 6, forms: everyDay}
	deskHours  = &timetable{absentShare: 0.3, alwaysShare: 0.4, opens: 6, closes: 21, spread: 2, forms: everyDay}

	alwaysForms = []string{"24/7", "24小时营业"}
	// unreadableForms are what no program can take for hours.
	unreadableForms = []string{"by appointment", "详询商家"}
)

const unreadableShare = 0.005

// draw returns a value of opening_hours, or nothing.
func (t *timetable) draw(random *rand.Rand) string {
	switch x := random.Float64(); {
	case x < t.absentShare:
		return ""
	case x < t.absentShare+t.alwaysShare:
		return pick(random, alwaysForms)
	case x < t.absentShare+t.alwaysShare+unreadableShare:
		return pick(random, unreadableForms)
	}
	const halfHoursADay = 48
	opens := 2*t.opens + random.IntN(2*t.spread+1)
	closes := 2*t.closes + random.IntN(2*t.spread+1)
	nextDay := ""
	if closes > halfHoursADay {
		nextDay = "次日"
		closes -= halfHoursADay
	}
	return strings.NewReplacer("OPEN", clock(opens), "CLOSE", clock(closes), "次日", nextDay).Replace(pick(random, t.forms))
}

func clock(halfHours int) string { return fmt.Sprintf("%02d:%02d", halfHours/2, halfHours%2*30) }
