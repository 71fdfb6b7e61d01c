# The page becomes one C string.
page = fs.read('page.html')
page = page.replace('{{style}}', fs.read('style.css')).replace('{{script}}', fs.read('script.js'))
page = page.replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
configure_file(output: 'flame_page.h', configuration: {'FLAME_PAGE': '"' + page + '"'})
