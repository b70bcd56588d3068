-- Run by editors.sh, with its file open.
local function holds(text, words)
  assert(tostring(text):find(words, 1, true), vim.inspect(text) .. ' lacks ' .. words)
end

local function same(given, wanted)
  assert(vim.deep_equal(given, wanted), vim.inspect(given) .. ' is not ' .. vim.inspect(wanted))
end

local function go_to(line, word)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
end

local function ask(method, parameters)
  local answers = vim.lsp.buf_request_sync(0, 'textDocument/' .. method,
    parameters or vim.lsp.util.make_position_params(), 30000)
  assert(not answers[1].error, vim.inspect(answers))
  return answers[1].result
end

local function hover(line, word)
  go_to(line, word)
  return ask('hover').contents.value
end

local function labels(items)
  return vim.tbl_map(function(item) return item.label end, items)
end

local function messages(count)
  vim.wait(30000, function() return #vim.diagnostic.get(0) == count end)
  same(#vim.diagnostic.get(0), count)
  return vim.diagnostic.get(0)
end

local function highlighting()
  same(vim.bo.filetype, 'brook')
  for word, group in pairs({ kernel = 'brookQualifier', float3 = 'brookType', void = 'cType' }) do
    go_to(3, word)
    same(vim.fn.synIDattr(vim.fn.synID(3, vim.fn.col('.'), 1), 'name'), group)
  end
end

local function questions()
  holds(hover(9, 'points'), 'float3 points<4, 6>')
  holds(hover(9, 'squares'), 'never stored')
  holds(hover(9, 'square'), 'Squares each element.')
  holds(hover(4, 'x)'), 'float3 x<>')
  holds(hover(4, 'dot'), 'dot(')

  go_to(10, 'halve')
  local place = ask('definition')
  holds(vim.uri_to_fname(place.uri), 'a folder/more.brh')
  same(place.range.start, { line = 0, character = 12 })

  local everything = { start = { line = 0, character = 0 }, ['end'] = { line = 99, character = 0 } }
  same(labels(ask('inlayHint', { textDocument = vim.lsp.util.make_text_document_params(), range = everything })),
    { 'fused: square_halve', 'fused: square_halve', 'apart from halve' })
end

local function typing()
  local line = vim.fn.getline(4)
  vim.fn.setline(4, (line:gsub('x%)', 'z)')))
  local message = messages(1)[1]
  same({ message.lnum, message.col }, { 3, vim.fn.getline(4):find('z') - 1 })
  holds(message.message, "'z'")

  for length = 0, #line do
    if line:byte(length + 1) == nil or line:byte(length + 1) < 128 then
      vim.fn.setline(4, line:sub(1, length))
      go_to(9, 'points')
      local offered = labels(ask('completion'))
      for _, name in ipairs({ 'points', 'square', 'halve', 'streamRead', 'sqrt' }) do
        assert(vim.tbl_contains(offered, name), name .. ' is not offered after ' .. line:sub(1, length))
      end
    end
  end
  messages(0)
  assert(not vim.tbl_contains(labels(ask('completion')), 'y'), "a kernel's parameter is offered outside it")
end

local succeeded, failure = xpcall(function()
  highlighting()
  local client = vim.lsp.start_client({ cmd = { vim.env.FRESHET, 'lsp' }, flags = { debounce_text_changes = 0 } })
  vim.lsp.buf_attach_client(0, client)
  assert(vim.wait(30000, function() return vim.lsp.buf_is_attached(0, client) and vim.lsp.buf.server_ready() end))
  questions()
  typing()
end, debug.traceback)
io.stderr:write(failure or '')
vim.cmd(succeeded and 'qall!' or 'cquit!')
