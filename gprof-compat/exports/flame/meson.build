# The page becomes one C string. Its scripts are modules, so that linters see what each uses. Here
# they are joined into one, each after those it imports, and so need their imports no more.
scripts = [
  'profile', 'dom', 'format', 'address', 'names', 'stacks', 'sums', 'selection', 'frames',
  'changes', 'colours', 'navigation', 'tooltip', 'painting', 'graph', 'columns', 'table',
  'details', 'source', 'pickers', 'summary', 'controls', 'main',
]
script = ''
foreach name : scripts
  script += fs.read('script' / name + '.js').replace('\nimport ', '\n// import ').replace('\nexport ', '\n')
endforeach
page = fs.read('page.html').replace('{{style}}', fs.read('style.css')).replace('{{script}}', script)
page = page.replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
configure_file(output: 'flame_page.h', configuration: {'FLAME_PAGE': '"' + page + '"'})
