package holiday

import (
	_ "embed" // for zones.txt
	"strings"

	"golang.org/x/text/language"
)

// zones has a line for each time zone, with its country.
//
//go:generate sh -c "awk '!/^#/ {print ${DOLLAR}3, ${DOLLAR}1}' /usr/share/zoneinfo/zone.tab | sort >zones.txt"
//go:embed zones.txt
var zones string

// regionOfZone has the time zones that lie in one region with holidays of its own.
var regionOfZone = map[string]string{
	"Australia/Sydney": "NSW", "Australia/Broken_Hill": "NSW", "Australia/Lord_Howe": "NSW", "Australia/Melbourne": "VIC",
	"Australia/Brisbane": "QLD", "Australia/Lindeman": "QLD", "Australia/Adelaide": "SA", "Australia/Darwin": "NT",
	"Australia/Perth": "WA", "Australia/Eucla": "WA", "Australia/Hobart": "TAS", "Europe/Busingen": "BW",
}

// PlaceOfZone returns the country of a time zone, which at sea is none, and its region if that follows.
func PlaceOfZone(name string) (country, region string) {
	for line := range strings.Lines(zones) {
		if code, found := strings.CutPrefix(line, name+" "); found {
			return strings.TrimSpace(code), regionOfZone[name]
		}
	}
	return "", ""
}

// Country returns the two capitals of a code such as "de", "DEU" or "276", or nothing if it is no country's.
func Country(code string) string {
	const longestCode = 3
	if len(code) == 0 || len(code) > longestCode {
		return ""
	}
	parsed, err := language.ParseRegion(code)
	if err != nil || !parsed.IsCountry() {
		return ""
	}
	return parsed.Canonicalize().String()
}
