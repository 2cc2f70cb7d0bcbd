package shelves

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"shelfd/events"
)

// An import keeps every column as an attribute, costs and suppliers among them. So a
// kiosk gets only those whose name is known to describe the goods, or is marked for it.
const (
	specPrefix = "spec:"
	maxDetails = 24

	describing = `colou?r size sizes fit material fabric pattern style finish shape gender age season care
		weight length width height depth dimensions diameter thickness volume capacity storage
		memory ram screen display resolution refresh battery playtime camera cameras processor chip
		power output wattage voltage charging connector connectors connection connectivity ports
		port network wireless bluetooth noise water waterproof protection compatibility compatible
		fits works model type warranty features origin ingredients allergens flavou?r scent vintage
		grape alcohol calories author publisher pages format language os system`
	describingJapanese = `色|カラー|サイズ|素材|材質|重さ|重量|寸法|容量|内容量|画面|バッテリー|電池|カメラ|対応|保証|原産|産地|原材料|アレル|規格`
	trade              = `costs? price prices margin profit supplier vendor wholesale purchase internal inventory
		stock tax id url link shipping package pallet case unit image google seo note notes order
		reorder item product`
	tradeJapanese = `原価|仕入|卸|粗利|在庫|発注|コード`
)

var (
	describingName = regexp.MustCompile(anyWord(describing) + "|" + describingJapanese)
	tradeName      = regexp.MustCompile(anyWord(trade) + "|" + tradeJapanese)
)

func anyWord(words string) string {
	return `(^|[^a-z])(` + strings.Join(strings.Fields(words), "|") + `)([^a-z]|$)`
}

func describesGoods(name string) bool {
	return describingName.MatchString(name) && !tradeName.MatchString(name)
}

// forShoppers is the product with only the details that a shopper may see.
func forShoppers(p *events.Product) events.Product {
	shown := *p
	shown.Attributes = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Attributes)) {
		label, marked := strings.CutPrefix(strings.ToLower(name), specPrefix)
		if (marked || describesGoods(label)) && len(shown.Attributes) < maxDetails {
			shown.Attributes[strings.TrimSpace(label)] = p.Attributes[name]
		}
	}
	return shown
}
