package resource

import "testing"

func TestPrivateCoversAnyCaseAndChildren(t *testing.T) {
	private := Private{"commission", "Équipe.coût", "佣金"}
	for attribute, want := range map[string]bool{
		"commission": true, "Commission": true, " COMMISSION ": true, "commission.rate": true, "Commission:2027.may": true, //nolint:gocritic // the spaces are under test
		"commissioner": false, "commission_note": false, "commissio": false, "hotel.commission": false, "": false,
		"e\u0301quipe.COÛT.net": true, "équipe": false, "equipe.cout": false, "佣金.比例": true, "佣金率": false,
	} {
		if private.Has(attribute) != want {
			t.Errorf("%q: want %v", attribute, want)
		}
	}
}
