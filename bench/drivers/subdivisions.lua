-- Usage: subdivisions.lua ISO_3166_2_JSON PASSES
-- Decodes the table, groups it by country and encodes the groups, all in pure Lua.
package.path = "/usr/share/lua/5.4/?.lua"
local dkjson = require("dkjson")

local function names_by_country(subdivisions)
    local countries = {}
    for _, subdivision in ipairs(subdivisions) do
        local country = subdivision.code:match("^%u+")
        countries[country] = countries[country] or {}
        table.insert(countries[country], ("%s (%s)"):format(subdivision.name, subdivision.type))
    end
    for _, names in pairs(countries) do
        table.sort(names)
    end
    return countries
end

local document = io.lines(arg[1], "a")()
for _ = 1, math.tointeger(arg[2]) do
    print(dkjson.encode(names_by_country(dkjson.decode(document)["3166-2"])))
end
