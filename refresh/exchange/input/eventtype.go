package input

import (
	"errors"
	"fmt"
	"strings"

	"lbs/index/event"
	"lbs/refresh/exchange/input/internal/spelling"
)

// eventTypes has the folded words for each type, with those of the common analytics products.
var eventTypes = func() map[string]event.Type {
	all := map[string]event.Type{}
	for t, list := range map[event.Type]string{
		event.View: "view pv page_view 浏览 page screen screen_view page_viewed viewed_page $mp_web_page_view [Amplitude]Page_Viewed " +
			"view_item product_viewed identify",
		event.Click:   "click 点击 select_item product_clicked",
		event.Visit:   "visit check_in 到访 到店 签到",
		event.Order:   "order purchase buy 下单 订单 购买 order_completed booking",
		event.Save:    "save favourite favorite bookmark wishlist add_to_wishlist product_added_to_wishlist 收藏",
		event.Dislike: "dislike not_interested 不喜欢 不感兴趣",
		event.Cancel:  "cancel refund order_cancelled order_canceled order_refunded 取消 取消订单 退款 退订",
	} {
		for _, word := range newWords(list) {
			all[word] = t
		}
	}
	return all
}()

// In Options.EventType, anyOtherType stands for each word that is not known, and skip leaves the row out.
const (
	anyOtherType            = "*"
	skip         event.Type = "skip"
)

var errLeftOut = errors.New("events of this type are to be skipped")

func givenEventTypes(given map[string]string) (map[string]event.Type, error) {
	all := map[string]event.Type{}
	for word, name := range given {
		t, known := eventTypes[fold(name)]
		if fold(name) == string(skip) {
			t = skip
		} else if !known {
			return nil, fmt.Errorf("Options.EventType %s=%s: use view, click, visit, order, save, dislike, cancel or skip", word, name)
		}
		if strings.TrimSpace(word) == anyOtherType {
			all[anyOtherType] = t
		} else {
			all[fold(word)] = t
		}
	}
	return all, nil
}

func (r *row) eventType() (event.Type, error) {
	text := r.text(fieldType)
	if text == "" {
		return "", nil
	}
	word := fold(text)
	t, known := r.eventTypes[word]
	if !known {
		t, known = eventTypes[word]
	}
	if !known && (word == "" || spelling.IsNothing(text)) {
		return "", nil
	}
	if !known {
		t, known = r.eventTypes[anyOtherType]
	}
	switch {
	case !known:
		return "", r.invalid(fieldType, "%.60q is not view, click, visit, order, save, dislike or cancel: say which it is, as in Options.EventType '%.60s=click' "+
			"(skip leaves such rows out, and * stands for every unknown type), or leave the column out with Options.Map type=", text, text)
	case t == skip:
		return "", errLeftOut
	}
	return t, nil
}
