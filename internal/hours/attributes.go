package hours

import (
	"cmp"
	"fmt"
	"strings"

	"lbs/grid"
	"lbs/internal/hours/holiday"
)

// The names of the attributes.
const (
	Attribute        = "opening_hours"
	ZoneAttribute    = "time_zone"
	CountryAttribute = "country"
	RegionAttribute  = "region"
)

// Attributes are those of a resource that decide when it is open.
type Attributes struct {
	Text, Zone, Country, Region []byte
}

// AttributesOf picks them from all of a resource's.
func AttributesOf(all map[string]string) *Attributes {
	return &Attributes{
		Text: []byte(all[Attribute]), Zone: []byte(all[ZoneAttribute]),
		Country: []byte(all[CountryAttribute]), Region: []byte(all[RegionAttribute]),
	}
}

// Set keeps a value if its name is one of theirs.
func (a *Attributes) Set(name, value []byte) {
	switch string(name) {
	case Attribute:
		a.Text = value
	case ZoneAttribute:
		a.Zone = value
	case CountryAttribute:
		a.Country = value
	case RegionAttribute:
		a.Region = value
	}
}

// jurisdiction returns whose holidays a place keeps. Exports often have names
// in these two attributes, so what is not a code gives way to the position.
func (a *Attributes) jurisdiction(position grid.Point) (country, region string) {
	country = holiday.Country(string(a.Country))
	region = strings.ToUpper(string(a.Region))
	if prefix, rest, full := strings.Cut(region, "-"); full && holiday.Country(prefix) != "" {
		country = cmp.Or(country, holiday.Country(prefix))
		region = rest
	}
	if country != "" && region != "" {
		return country, region
	}
	here, err := zoneAt(position)
	if err != nil || country != "" && country != here.country {
		return country, region
	}
	return here.country, cmp.Or(region, here.region)
}

// Check returns why a place's hours or its zone are not understood, with the text at fault.
func (a *Attributes) Check() (text string, err error) {
	if _, err := schedules.get(a.Text, parse); err != nil || len(a.Zone) == 0 {
		return string(a.Text), err
	}
	_, err = namedZones.get(a.Zone, loadZone)
	return string(a.Zone), err
}

// UnknownHolidays describes the holidays that a place's hours depend on and the table lacks, if there are any.
func (a *Attributes) UnknownHolidays(position grid.Point, holidays *holiday.Table) string {
	s, err := schedules.get(a.Text, parse)
	switch {
	case err != nil:
		return ""
	case s.followsSchools:
		return "school holidays"
	case !s.followsHolidays:
		return ""
	}
	country, region := a.jurisdiction(position)
	switch {
	case region != "" && holidays.Knows(country, region):
		return ""
	case !holidays.Knows(country, ""):
		return fmt.Sprintf("the public holidays of %s", cmp.Or(country, "a place in no country"))
	case holiday.LacksLunarDays(country):
		return fmt.Sprintf("the lunar holidays of %s", country)
	case !holidays.HasRegions(country):
		return ""
	}
	return fmt.Sprintf("the regional holidays of a place in %s with no ISO 3166 code as its %s", country, RegionAttribute)
}
