package shelves

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// An import keeps every column as an attribute, costs and suppliers among them. So until the manager
// chooses, a kiosk gets one only if every word of its name is known to describe goods, or it is marked for kiosks.
const (
	specPrefix = "spec:"

	describing = `colou?r size sizes fit material materials fabric pattern style finish shape gender age season care
		weight length width height depth dimensions diameter thickness volume capacity storage
		memory ram screen display resolution refresh battery playtime camera cameras processor chip
		power output wattage voltage charging connector connectors connection connectivity ports
		port network wireless bluetooth noise water waterproof protection compatibility compatible
		fits works model type warranty features origin ingredients allergens flavou?r scent vintage
		grape alcohol calories author publisher pages format language os system`
	describingJapanese = `色 カラー サイズ 素材 材質 重さ 重量 寸法 容量 内容量 画面 バッテリー 電池 カメラ 対応 保証 原産 産地 原材料 アレルギー アレルゲン 規格`
	// These may stand beside a describing word, as in "battery life" and "weight (kg)".
	qualifying = `life rate time group instructions content country of with cancell?ing cancellation resistance resistant
		operating front rear main net max cable shoe sleeve waist frame lens strap
		g kg lbs? oz mm cm m in inch inches ml l w v hz mah gb tb mp h hours years`
	qualifyingJapanese = `本体 機種 期間 国 名 地 物質 表示`
)

var (
	describingName = regexp.MustCompile(anyWord(describing, describingJapanese))
	knownWords     = regexp.MustCompile(anyWord(describing+" "+qualifying, describingJapanese+" "+qualifyingJapanese))
)

// anyWord matches English words only whole. Japanese has no spaces to tell by.
func anyWord(english, japanese string) string {
	either := func(words string) string { return strings.Join(strings.Fields(words), "|") }
	return `\b(` + either(english) + `)\b|` + either(japanese)
}

// describesGoods takes an attribute's name in lower case.
func describesGoods(name string) bool {
	if strings.HasPrefix(name, specPrefix) {
		return true
	}
	words := strings.ReplaceAll(norm.NFKC.String(name), "_", " ")
	if !describingName.MatchString(words) {
		return false
	}
	unknown := knownWords.ReplaceAllString(words, "")
	return !strings.ContainsFunc(unknown, unicode.IsLetter)
}
